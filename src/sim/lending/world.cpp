#include "sim/lending/world.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <stdexcept>
#include "actors/engine.hpp"
#include "core/model/lookup.hpp"
#include "core/model/overloaded.hpp"
#include "core/model/topology.hpp"
#include "sim/random.hpp"

namespace weir::lending {
namespace {

/// A Monday, so that weekly windows begin with their week.
constexpr WallTime first_moment = std::chrono::sys_days{std::chrono::January / 5 / 2026};
constexpr std::chrono::minutes foresight{15};
constexpr std::chrono::seconds answer_time{1};

struct Host {
  const Site* site = nullptr;  // Null for a rented node.
  const Course* owner = nullptr;
  std::string cluster;
  std::vector<bool> lent;  // By card.
  double price = 0;
  Duration counted{};  // The figures hold all up to this time.

  [[nodiscard]] double lent_cards() const {
    return static_cast<double>(std::ranges::count(lent, true));
  }

  [[nodiscard]] double unlent_cards() const {
    return static_cast<double>(lent.size()) - lent_cards();
  }

  /// The owner fills the cards that are not lent, from the first on.
  [[nodiscard]] std::vector<double> owner_shares(double wanted) const {
    std::vector<double> shares;
    for (const bool taken : lent) {
      wanted -= shares.emplace_back(taken ? 0 : std::clamp(wanted, 0.0, 1.0));
    }
    return shares;
  }
};

struct Task {
  std::string node;
  std::vector<std::size_t> cards;
  Duration since{};
  bool leaving = false;
};

struct Submitted {
  std::size_t work = 0;
  Duration duration{};
  std::optional<Duration> deadline;
  bool started = false;
  bool whole = false;  // All the tasks of its latest start were accepted.
};

class World {
 public:
  World(const Study& study, const Variant& variant, std::uint64_t seed)
      : study_(study), variant_(variant), result_{variant.name} {
    for (const Site& site : study.sites) {
      add_site(site);
    }
    for (std::size_t work = 0; work < study.work.size(); ++work) {
      draws_.emplace_back(seed, 0, work);
      arrive(work);
    }
  }

  Result run() {
    for (Duration wake{}; now_ <= study_.duration;) {
      while (!agenda_.empty() && agenda_.begin()->first <= now_) {
        agenda_.extract(agenda_.begin()).mapped()();
      }
      if (!events_.empty() || wake <= now_) {
        wake = step();
      }
      now_ = events_.empty()
                 ? std::max(now_, std::min(wake, agenda_.empty() ? Duration::max()
                                                                 : agenda_.begin()->first))
                 : now_;
    }
    now_ = study_.duration;
    while (!tasks_.empty()) {
      end_task(tasks_.begin()->first, !tasks_.begin()->second.leaving);
    }
    for (auto& [name, host] : hosts_) {
      count(host);
    }
    result_.late += std::ranges::count_if(
        jobs_, [&](const auto& job) { return job.second.deadline && *job.second.deadline < now_; });
    return std::move(result_);
  }

 private:
  using TaskName = std::pair<JobKey, AttemptId>;

  /// Returns when the engine next wants a tick.
  Duration step() {
    const EngineTime elapsed{now_};
    ++tick_;

    const Outcome outcome = engine_.step(std::make_shared<const Tick>(
        Tick{.number = tick_,
             .now = {first_moment + now_, elapsed, elapsed},
             .policy = tick_ == 1 ? std::optional{variant_.policy} : std::nullopt,
             .events = std::exchange(events_, {})}));
    if (!outcome.refused.empty()) {
      throw std::runtime_error(
          fmt::format("the engine has refused an event: {}", outcome.refused.front().message));
    }
    for (const Decision& decision : outcome.decisions) {
      std::visit(
          Overloaded{[&](const Place& place) { start(decision.id, place); },
                     [&](const Release& release) { stop(decision.id, release); },
                     [&](const Provision& provision) { provide(provision); }, [](const auto&) {}},
          decision.payload);
    }
    const Wakeup& wakeup = outcome.wakeup;
    return wakeup.at_once ? now_
                          : std::min(wakeup.engine.value_or(EngineTime::max()),
                                     wakeup.metrics.value_or(EngineTime::max()))
                                .time_since_epoch();
  }

  template <typename Payload>
  void send(Payload payload) {
    events_.push_back({.payload = std::move(payload)});
  }

  void after(Duration pause, std::function<void()> act) {
    agenda_.emplace(now_ + pause, std::move(act));
  }

  Host& add_host(NodeSpec node, std::int64_t gpus, const std::string& model = {}) {
    for (std::int64_t card = 0; card < gpus; ++card) {
      node.cards.push_back({.name = std::to_string(card), .model = model});
    }
    Host& host = hosts_[node.name] = {
        .cluster = node.cluster, .lent = std::vector<bool>(node.cards.size()), .counted = now_};
    send(SetNode{std::make_shared<const NodeSpec>(std::move(node))});
    return host;
  }

  void add_site(const Site& site) {
    for (std::size_t index = 0; std::cmp_less(index, site.nodes); ++index) {
      const std::string name = fmt::format("{}/{}", site.name, index);
      Host& host = add_host({name, site.name, site.labels}, site.gpus);
      host.site = &site;
      host.owner = site.owners.empty() ? nullptr : &site.owners[index];
      if (host.owner != nullptr && variant_.sight != Sight::none) {
        send_sample(name);
        // Out of step with the series, so that a change is not seen at the moment that it happens.
        after(study_.interval / 2, [this, name] { keep_sampling(name); });
      }
    }
    if (site.carbon) {
      send_carbon(site);
    }
  }

  // NOLINTBEGIN(misc-no-recursion): each only puts itself on the agenda.
  void keep_sampling(const std::string& node) {
    send_sample(node);
    after(study_.interval, [this, node] { keep_sampling(node); });
  }

  void send_carbon(const Site& site) {
    send(SetTariff{site.name, {site.carbon.value().at(now_)}});
    after(site.carbon.value().next_change(now_) - now_, [this, &site] { send_carbon(site); });
  }

  /// A job with a deadline comes only if that lies within the run.
  void arrive(std::size_t index) {
    const Work& work = study_.work[index];
    for (std::int64_t job = 0; job < (work.every ? work.burst : work.backlog); ++job) {
      submit(index);
    }
    if (work.every) {
      after(*work.every, [this, index] { arrive(index); });
    }
  }
  // NOLINTEND(misc-no-recursion)

  void submit(std::size_t index) {
    const Work& work = study_.work[index];
    if (now_ + work.deadline.value_or(Duration{}) > study_.duration) {
      return;
    }
    JobSpec job = work.job;
    job.key = {work.name, std::to_string(++submitted_)};
    job.duration = work.shortest + std::chrono::floor<std::chrono::seconds>(
                                       (work.longest - work.shortest) * draws_[index].unit());
    const auto deadline = work.deadline ? std::optional{now_ + *work.deadline} : std::nullopt;
    job.deadline = deadline ? std::optional{first_moment + *deadline} : std::nullopt;
    jobs_[job.key] = {index, *job.duration, deadline};
    send(Submit{std::make_shared<const JobSpec>(std::move(job))});
  }

  /// It shows only how busy each card is, so what the owner wants beyond its cards stays unseen.
  void send_sample(const std::string& node) {
    const Host& host = hosts_.at(node);
    double wanted = host.owner->at(now_);
    for (Duration time = now_; variant_.sight == Sight::perfect && time <= now_ + foresight;
         time = host.owner->next_change(time)) {
      wanted = std::max(wanted, host.owner->at(time));
    }
    Sample sample{node};
    for (const double share : host.owner_shares(wanted)) {
      const std::size_t card = sample.cards.size();
      sample.cards.push_back({std::to_string(card), host.lent[card] ? 1 : share});
    }
    send(std::move(sample));
  }

  /// Brings the figures up to now. Call it before the host's cards change hands.
  void count(Host& host) {
    Figures& figures = result_.clusters[host.cluster];
    const Course* carbon =
        host.site != nullptr && host.site->carbon ? &*host.site->carbon : nullptr;
    const double left = host.unlent_cards();
    while (host.counted < now_) {
      Duration until = now_;
      for (const Course* course : {host.owner, carbon}) {
        until = course != nullptr ? std::min(until, course->next_change(host.counted)) : until;
      }
      const double hours = in_hours(until - host.counted);
      figures.capacity += hours * static_cast<double>(host.lent.size());
      if (host.owner != nullptr) {
        const double wanted = host.owner->at(host.counted);
        figures.owner_served += hours * std::min(wanted, left);
        figures.owned_time += hours;
        figures.short_time += wanted > left + 1e-9 ? hours : 0;
      }
      if (carbon != nullptr) {
        figures.carbon += hours * host.lent_cards() * study_.policy.objectives.card_watts *
                          carbon->at(host.counted) / 1e6;
      }
      figures.spent += hours * host.price;
      host.counted = until;
    }
  }

  void start(DecisionId id, const Place& place) {
    Host& host = hosts_.at(place.placement.node);

    Task task{place.placement.node, {}, now_};
    for (const CardGrant& card : place.placement.cards) {
      task.cards.push_back(std::stoul(card.name));
    }
    if (host.owner != nullptr &&
        host.owner->at(now_) > host.unlent_cards() - static_cast<double>(task.cards.size())) {
      ++result_.clusters[host.cluster].refusals;
      after(answer_time, [this, id] { send(Ack{id, "its owner needs the cards"}); });
      return;
    }
    count(host);
    for (const std::size_t card : task.cards) {
      host.lent[card] = true;
    }
    const TaskName name{place.job->key, place.attempt};
    tasks_[name] = std::move(task);
    after(answer_time, [this, id] { send(Ack{id}); });
    Submitted& job = jobs_.at(name.first);
    const auto first = tasks_.lower_bound({name.first, {}});
    job.whole = std::distance(first, std::find_if(first, tasks_.end(), [&](const auto& one) {
                                return one.first.first != name.first;
                              })) >= place.job->tasks;
    after(job.duration, [this, name] { finish(name); });
    if (job.whole && !std::exchange(job.started, true) && study_.work[job.work].backlog > 0) {
      submit(job.work);
    }
  }

  void finish(const TaskName& name) {
    if (const Task* task = lookup(tasks_, name); task == nullptr || task->leaving) {
      return;
    }
    end_task(name, true);
    send(Finish{name.first, name.second.task, name.second.attempt});
    if (const auto next = tasks_.lower_bound({name.first, {}});
        next == tasks_.end() || next->first.first != name.first) {
      ++result_.finished;
      result_.late += jobs_.extract(name.first).mapped().deadline.value_or(now_) < now_ ? 1 : 0;
    }
  }

  /// An evicted task takes all of its grace, and saves nothing.
  void stop(DecisionId id, const Release& release) {
    const TaskName name{release.job, release.attempt};
    if (Task* task = lookup(tasks_, name);
        task != nullptr && !std::exchange(task->leaving, true) && jobs_.at(release.job).whole) {
      ++result_.clusters[hosts_.at(task->node).cluster].evictions;
    }
    after(release.grace, [this, id, name] {
      if (tasks_.contains(name)) {
        end_task(name, false);
      }
      send(Ack{id});
    });
  }

  void end_task(const TaskName& name, bool useful) {
    const Task task = std::move(tasks_.extract(name).mapped());
    Host& host = hosts_.at(task.node);
    count(host);
    for (const std::size_t card : task.cards) {
      host.lent[card] = false;
    }
    Figures& figures = result_.clusters[host.cluster];
    (useful ? figures.useful : figures.wasted) +=
        in_hours(now_ - task.since) * static_cast<double>(task.cards.size());
  }

  /// A node is paid for from its request, and comes after the whole of its `startup`.
  void provide(const Provision& provision) {
    if (!provision.wanted) {
      take_back(provision.request);
      return;
    }
    const auto& groups = variant_.policy.overflow;
    const OverflowGroup& group = groups[index_of(groups, provision.group).value()];
    Figures& figures = result_.clusters[group.node.cluster];
    ++figures.rentals;
    figures.spent += group.price * in_hours(group.startup);
    after(group.startup, [this, &group, name = provision.request, wanted = *provision.wanted] {
      const std::int64_t* gpus = lookup(wanted.resources, "gpu");
      add_host({name, wanted.cluster, wanted.labels},
               gpus != nullptr ? *gpus / whole_card.count : 0, wanted.model)
          .price = group.price;
    });
  }

  void take_back(const std::string& node) {
    if (!hosts_.contains(node)) {
      return;
    }
    for (const auto& [name, task] : std::map{tasks_}) {
      if (task.node == node) {
        end_task(name, false);
      }
    }
    count(hosts_.at(node));
    hosts_.erase(node);
    send(RemoveNode{node});
  }

  const Study& study_;
  const Variant& variant_;
  Engine engine_;
  std::uint64_t tick_ = 0;
  Duration now_{};
  std::vector<Event> events_;
  std::multimap<Duration, std::function<void()>> agenda_;
  std::vector<PortableRandom> draws_;  // By kind of work.
  std::int64_t submitted_ = 0;
  std::map<std::string, Host> hosts_;
  std::map<JobKey, Submitted> jobs_;
  std::map<TaskName, Task> tasks_;
  Result result_;
};

}  // namespace

Figures& Figures::operator+=(const Figures& other) {
  for (const auto part :
       {&Figures::capacity, &Figures::owner_served, &Figures::useful, &Figures::wasted,
        &Figures::owned_time, &Figures::short_time, &Figures::carbon, &Figures::spent}) {
    this->*part += other.*part;
  }
  for (const auto part : {&Figures::evictions, &Figures::refusals, &Figures::rentals}) {
    this->*part += other.*part;
  }
  return *this;
}

Result run_study(const Study& study, const Variant& variant, std::uint64_t seed) {
  return World(study, variant, seed).run();
}

}  // namespace weir::lending
