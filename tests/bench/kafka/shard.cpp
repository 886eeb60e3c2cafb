#include "tests/bench/kafka/shard.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <random>
#include <system_error>

#include "connectors/kafka/service.hpp"
#include "connectors/kafka/topics.hpp"
#include "runtime/history.hpp"

namespace weir::bench {

Topics::Topics(const Setup& setup, std::string_view purpose)
    : Cluster({.brokers = setup.broker,
               .prefix = fmt::format("{}-{:08x}", purpose, std::random_device{}())},
              {}) {
  kafka::ensure_topics(*this);
}

Process::Process(const Setup& setup, const KafkaConfig& kafka) {
  std::string config = setup.folder / (kafka.prefix + ".yaml");
  const char* more = std::getenv("WEIR_SETTINGS");
  std::ofstream{config} << fmt::format("kafka: {{brokers: '{}', prefix: {}}}\n{}\n", kafka.brokers,
                                       kafka.prefix, more != nullptr ? more : "");
  const std::string log = setup.folder / (kafka.prefix + ".log");
  std::array<std::string, 4> words{setup.weir, "run", "--config", config};
  std::array<char*, words.size() + 1> arguments{};
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0644);
  const int error = posix_spawn(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + words[0]);
  }
}

Process::~Process() {
  kill(id_, SIGTERM);
  waitpid(id_, nullptr, 0);
}

Seconds Process::cpu() const {
  clockid_t clock{};
  timespec time{};
  verify(clock_getcpuclockid(id_, &clock) == 0 && clock_gettime(clock, &time) == 0,
         "Weir's CPU time cannot be read");
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

double Process::peak_mebibytes() const {
  std::ifstream status{fmt::format("/proc/{}/status", id_)};
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") {
      status >> kibibytes;
    }
  }
  verify(kibibytes > 0, "Weir's memory cannot be read");
  return kibibytes / 1024;
}

void Process::check() const {
  siginfo_t ended{};
  waitid(P_PID, static_cast<id_t>(id_), &ended, WEXITED | WNOHANG | WNOWAIT);
  verify(ended.si_pid == 0, "Weir has ended");
}

Shard::Shard(const Setup& setup, std::string_view purpose, const TraceNodes& nodes)
    : cluster(setup, purpose),
      weir(setup, cluster.config()),
      events(cluster, cluster.topics().events),
      metrics(cluster, cluster.topics().metrics),
      decisions_(cluster, cluster.topics().decisions) {
  for (const auto& node : nodes) {
    events.send(node->name, Event{.payload = SetNode{node}});
  }
  settle(events);
  settle(metrics);
}

void Shard::listen(std::string_view awaited, const std::function<bool()>& done,
                   const Listener& listener) {
  v1::Decision decision;
  const auto take = [&](std::string_view bytes) {
    verify(decision.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())),
           "a decision cannot be read");
    if (decision.has_reject()) {
      verify(false, "an event was rejected: " + decision.reject().message());
    }
    verify(decision.epoch() == 1, "Weir had to take the shard over anew");
    listener(decision);
  };
  for (const Patience patience{awaited}; !done(); patience.check()) {
    if (decisions_.poll(take) == 0) {
      weir.check();
    }
  }
}

void Shard::settle(Producer& producer, const Listener& listener) {
  const std::string text = std::to_string(++pings_);
  producer.send("", Event{.payload = Ping{text}});
  bool answered = false;
  listen(
      "a pong", [&] { return answered; },
      [&](const v1::Decision& decision) {
        answered |= decision.pong() == text;
        listener(decision);
      });
}

void Shard::read_journal(const std::function<void(const JournalEntry&)>& take) {
  const auto journal = kafka::open_journal(cluster.config(), {});
  const std::int64_t end = journal->extent().end;
  History history{*journal};
  verify(!history.open([](const Checkpoint&) { return false; }), "the journal lacks its beginning");
  for (const Patience patience{"the journal"}; !history.reached(end); patience.check()) {
    if (const std::optional<JournalEntry> entry = history.next()) {
      take(*entry);
    }
  }
}

TraceNodes uniform_nodes(std::size_t count) {
  constexpr BitsPerSecond link_rate{100'000'000'000};
  constexpr Bytes gibibyte{std::int64_t{1} << 30};
  TraceNodes nodes;
  for (std::size_t index = 0; index < count; ++index) {
    NodeSpec node{.name = fmt::format("node{}", index),
                  .cluster = "default",
                  .resources = {.cpu = {128'000}, .memory = gibibyte * 1024},
                  .links = {{"eth0", link_rate}, {"eth1", link_rate}}};
    for (std::size_t card = 0; card < 8; ++card) {
      node.cards.push_back({.name = fmt::format("gpu{}", card),
                            .model = index % 2 == 0 ? "H100" : "A100",
                            .memory = gibibyte * 80,
                            .path = {node.links[card % 2].name}});
    }
    nodes.push_back(std::make_shared<const NodeSpec>(std::move(node)));
  }
  return nodes;
}

}  // namespace weir::bench
