#include "connectors/kafka/shard_thread.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codec/text.hpp"
#include "connectors/kafka/shard.hpp"

namespace weir::kafka {
namespace {

using namespace std::chrono_literals;

constexpr Duration first_retry = 10s;
constexpr Duration longest_retry = 5min;

}  // namespace

ShardThread::ShardThread(Cluster& cluster, Config config, Seats& seats, PolicySource& policy,
                         Attachments attachments)
    : cluster_(cluster),
      config_(std::move(config)),
      topics_(config_),
      seats_(seats),
      policy_(policy),
      attachments_(attachments),
      thread_([this] { work(); }) {}

void ShardThread::check_topics(TopicDirectory& directory,
                               const std::map<std::string, TopicState>& states) {
  std::unique_lock lock{mutex_};
  std::stop_source running = running_;
  lock.unlock();
  if (!running.stop_possible()) {
    return;
  }
  for (const std::string& name : topics_.all()) {
    const auto state = states.find(name);
    // The first look-up may date from before the topic was created.
    if (state != states.end() && state->second.missing() && directory.look_up()[name].missing() &&
        running.request_stop()) {
      log(Severity::warning, fmt::format("topic {} no longer exists; starting shard '{}' over",
                                         name, config_.kafka.prefix));
    }
  }
}

std::exception_ptr ShardThread::failure() const {
  const std::scoped_lock lock{mutex_};
  return failure_;
}

void ShardThread::work() {
  const LogSubject subject{config_.kafka.prefix};
  Duration pause = first_retry;
  while (!cluster_.stop().stop_requested()) {
    const Duration began = cluster_.clock().steady();
    std::optional<std::string> cause;
    std::exception_ptr failure;
    try {
      attempt();
    } catch (const Interrupted&) {
      cause.reset();
    } catch (const std::exception& error) {
      cause = error.what();
      failure = std::current_exception();
    }
    seats_.withdraw(topics_.journal);
    if (attachments_.audience != nullptr) {
      attachments_.audience->take_stance(Stance::restoring, {});
    }
    std::unique_lock lock{mutex_};
    running_ = std::stop_source{std::nostopstate};
    failure_ = failure;
    lock.unlock();
    if (cause) {
      pause = cluster_.clock().steady() - began > longest_retry ? first_retry : pause;
      if (config_.kafka.prefix != cluster_.config().prefix) {
        log(Severity::error, fmt::format("shard '{}' is set aside for {}: {}", config_.kafka.prefix,
                                         to_text(pause), *cause));
      }
      cluster_.clock().sleep(pause);
      pause = std::min(pause * 2, longest_retry);
    }
  }
  stopped_ = true;
}

void ShardThread::attempt() {
  std::stop_source stop;
  const std::stop_callback pass_on{cluster_.stop(), [&] { stop.request_stop(); }};
  Cluster cluster{cluster_, config_, stop.get_token()};
  seats_.restoring(topics_.journal);
  ensure_topics(cluster);
  {
    const std::scoped_lock lock{mutex_};
    running_ = stop;
    failure_ = nullptr;
  }
  GroupMandate mandate{seats_, topics_.journal};
  run_shard(
      cluster, config_,
      {mandate, policy_, [this] { stopped_ = cluster_.stop().stop_requested(); }, attachments_});
}

}  // namespace weir::kafka
