#include "connectors/http/meters.hpp"

#include <prometheus/text_serializer.h>
#include <unistd.h>

#include <absl/strings/ascii.h>
#include <algorithm>
#include <ctime>
#include <fstream>
#include <ranges>

#include "codec/event_codec.hpp"
#include "view/answers.hpp"
#include "view/census.hpp"
#include "view/loan_facts.hpp"

namespace weir::http {
namespace {

double in_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

double real(std::integral auto count) {
  return static_cast<double>(count);
}

template <typename Enum>
std::string label_of(std::size_t value) {
  return std::string{to_text(static_cast<Enum>(value))};
}

}  // namespace

Meters::Meters() {
  prometheus::BuildGauge()
      .Name("weir_build_info")
      .Help("Always 1.")
      .Register(registry_)
      .Add({{"version", WEIR_VERSION}})
      .Set(1);
}

void Meters::count_request(std::string_view route, Code code) {
  prometheus::BuildCounter()
      .Name("weir_http_requests_total")
      .Help("Requests that were answered or refused.")
      .Register(registry_)
      .Add({{"route", std::string{route}}, {"code", std::to_string(static_cast<int>(code))}})
      .Increment();
}

ShardMeters::ShardMeters(Meters& meters, std::string shard)
    : registry_(meters.registry()),
      shard_(std::move(shard)),
      owner_(gauge("weir_owner", "1 while this process owns the shard.")),
      epoch_(gauge("weir_epoch", "Rises each time that a process takes the shard over.")),
      tick_(gauge("weir_tick", "The last committed tick that this process has seen.")),
      loop_time_(gauge("weir_loop_timestamp_seconds", "When the owner's loop last turned.")),
      events_caught_up_(gauge("weir_input_caught_up", "1 while the owner has read all of an input.",
                              {{"input", "events"}})),
      metrics_caught_up_(gauge("weir_input_caught_up",
                               "1 while the owner has read all of an input.",
                               {{"input", "metrics"}})),
      snapshot_seconds_(
          gauge("weir_snapshot_duration_seconds", "For how long the last snapshot held ticks up.")),
      snapshot_bytes_(gauge("weir_snapshot_bytes", "The size of the last snapshot.")),
      tick_seconds_(seconds("weir_tick_duration_seconds", "Decoding and deciding one tick.")),
      commit_seconds_(seconds("weir_commit_duration_seconds", "Committing one transaction.")),
      rejected_(counter("weir_rejected_records_total", "Records that could not be used.")) {
  note_telemetry("understood", 0);
  for (const std::string_view kind : view::decision_kinds) {
    decisions_.push_back(&counter("weir_decisions_total", "Decisions that were published.",
                                  {{"kind", std::string{kind}}}));
  }
  for (std::size_t cause = 0; cause <= static_cast<std::size_t>(last_release_cause); ++cause) {
    releases_.push_back(&counter("weir_releases_total",
                                 "Releases that were sent, repeats included.",
                                 {{"cause", label_of<ReleaseCause>(cause)}}));
  }
  for (std::size_t step = 0; step <= static_cast<std::size_t>(Step::abort); ++step) {
    steps_.push_back(&counter("weir_migration_steps_total",
                              "Steps that were sent, repeats included.",
                              {{"step", label_of<Step>(step)}}));
  }
}

prometheus::Gauge& ShardMeters::gauge(const std::string& name, const std::string& help,
                                      prometheus::Labels labels) {
  labels["shard"] = shard_;
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry_).Add(labels);
}

prometheus::Counter& ShardMeters::counter(const std::string& name, const std::string& help,
                                          prometheus::Labels labels) {
  labels["shard"] = shard_;
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry_).Add(labels);
}

prometheus::Histogram& ShardMeters::seconds(const std::string& name, const std::string& help) {
  return prometheus::BuildHistogram().Name(name).Help(help).Register(registry_).Add(
      {{"shard", shard_}}, prometheus::Histogram::BucketBoundaries{0.0001, 0.0003, 0.001, 0.003,
                                                                   0.01, 0.03, 0.1, 0.3, 1, 3, 10});
}

prometheus::Counter& ShardMeters::events_of(const Event& event) {
  const std::string kind = payload_name(event);
  prometheus::Counter*& known = events_[kind];
  if (known == nullptr) {
    known = &counter("weir_events_total", "Events that were journaled.",
                     {{"kind", kind.empty() ? "none" : kind}});
  }
  return *known;
}

void ShardMeters::pulse(bool events, bool metrics) {
  loop_time_.SetToCurrentTime();
  events_caught_up_.Set(events ? 1 : 0);
  metrics_caught_up_.Set(metrics ? 1 : 0);
}

void ShardMeters::note_commit(Duration took) {
  commit_seconds_.Observe(in_seconds(took));
}

void ShardMeters::note_telemetry(std::string_view outcome, std::uint64_t points) {
  counter("weir_telemetry_points_total", "What became of the values that collectors sent.",
          {{"outcome", std::string{outcome}}})
      .Increment(real(points));
}

void ShardMeters::note_cluster(const std::string& cluster, std::optional<bool> current) {
  constexpr int created = 201;
  note_call(cluster, created, 0);
  gauge("weir_kubernetes_unreachable",
        "1 while the owner cannot watch all that it needs of a cluster.", {{"cluster", cluster}})
      .Set(current.value_or(true) ? 0 : 1);
}

void ShardMeters::note_call(const std::string& cluster, int status, std::uint64_t calls) {
  counter("weir_kubernetes_calls_total",
          "Calls that change a cluster, by their status; 0 for no answer.",
          {{"cluster", cluster}, {"code", std::to_string(status)}})
      .Increment(real(calls));
}

void ShardMeters::note_snapshot(Duration took, std::size_t bytes) {
  snapshot_seconds_.Set(in_seconds(took));
  snapshot_bytes_.Set(real(bytes));
}

void ShardMeters::count_input(const CommittedTick& committed) {
  epoch_.Set(real(committed.tick->epoch));
  tick_.Set(real(committed.tick->number));
  if (!committed.step_time) {
    return;
  }
  tick_seconds_.Observe(in_seconds(*committed.step_time));
  rejected_.Increment(real(committed.rejected));
  prometheus::Counter* samples = nullptr;  // They are most of the events.
  for (const Event& event : committed.tick->events) {
    if (std::holds_alternative<Sample>(event.payload)) {
      samples = samples != nullptr ? samples : &events_of(event);
      samples->Increment();
    } else {
      events_of(event).Increment();
    }
  }
}

void ShardMeters::count_decisions(const view::Board& board) {
  for (const view::Announced& one : board.decisions() | std::views::reverse) {
    if (one.tick != board.tick()) {
      break;
    }
    const auto& payload = one.decision.payload;
    decisions_.at(payload.index())->Increment();
    if (const auto* release = std::get_if<Release>(&payload)) {
      releases_.at(static_cast<std::size_t>(release->cause))->Increment();
    } else if (const auto* migrate = std::get_if<Migrate>(&payload)) {
      steps_.at(static_cast<std::size_t>(migrate->step))->Increment();
    }
  }
}

void Scrape::set(const std::string& name, const std::string& help, const prometheus::Labels& labels,
                 double value) {
  prometheus::BuildGauge().Name(name).Help(help).Register(registry_).Add(labels).Set(value);
}

void Scrape::add(const std::string& shard, view::Board& board) {
  add_jobs(shard, board);
  add_fleet(shard, board);
  add_pools(shard, board);
  add_lending(shard, board);
  set("weir_migrations", "Migrations under way.", {{"shard", shard}},
      real(board.migrations().moving().size()));
  set("weir_migration_paused", "1 while no migration may start.", {{"shard", shard}},
      board.mirror().ledger().migration_paused() ? 1 : 0);
}

void Scrape::add_jobs(const std::string& shard, view::Board& board) {
  const view::JobCensus jobs = view::count_jobs(board, "");
  set("weir_running_jobs", "Jobs with a confirmed place.", {{"shard", shard}}, real(jobs.running));
  for (std::size_t reason = 0; reason < view::reason_count; ++reason) {
    set("weir_waiting_jobs", "Jobs with no confirmed place.",
        {{"shard", shard}, {"reason", reason == 0 ? "NONE" : label_of<Reason>(reason)}},
        real(jobs.waiting.at(reason)));
  }
  if (std::ranges::any_of(jobs.waiting, std::identity{})) {
    set("weir_oldest_wait_timestamp_seconds", "Since when the longest waiting job has waited.",
        {{"shard", shard}}, in_seconds(board.now().wall.time_since_epoch() - jobs.longest_wait));
  }
  for (const auto& [phase, count] : {std::pair{"WAITING", jobs.waiting_tasks},
                                     {"STARTING", jobs.starting_tasks},
                                     {"RUNNING", jobs.running_tasks}}) {
    set("weir_tasks", "Tasks of live jobs.", {{"shard", shard}, {"phase", phase}}, real(count));
  }
}

void Scrape::add_fleet(const std::string& shard, view::Board& board) {
  const view::FleetCensus fleet = view::count_fleet(board);
  for (std::size_t state = 0; state < fleet.nodes.size(); ++state) {
    set("weir_nodes", "Registered nodes.",
        {{"shard", shard}, {"state", std::string{view::standing_names.at(state)}}},
        real(fleet.nodes.at(state)));
  }
  for (std::size_t condition = 0; condition < fleet.links.size(); ++condition) {
    set("weir_links", "Registered links.",
        {{"shard", shard}, {"condition", std::string{view::condition_names.at(condition)}}},
        real(fleet.links.at(condition)));
  }
  set("weir_accelerators", "Registered GPUs, FPGAs and NPUs.", {{"shard", shard}},
      real(fleet.accelerators.count));
  set("weir_booked_accelerators", "The sum of their booked shares.", {{"shard", shard}},
      fleet.accelerators.booked.real() / whole_card.real());
}

/// A job can name any pool and any resource. Only those that the configuration names have labels.
void Scrape::add_pools(const std::string& shard, view::Board& board) {
  std::multimap<std::ptrdiff_t, std::pair<std::string, view::PoolUse>> by_depth;
  for (auto& [path, pool] : view::count_pools(board)) {
    if (pool.configured) {
      by_depth.emplace(std::ranges::count(path, '/'), std::pair{path, std::move(pool)});
    }
  }
  for (const auto& [path, pool] :
       by_depth | std::views::values | std::views::take(most_metered_pools)) {
    for (const auto& [resource, figures] : pool.resources) {
      if (!figures.reservation && std::ranges::count(built_in_resources, resource) == 0) {
        continue;
      }
      const prometheus::Labels labels{{"shard", shard}, {"pool", path}, {"resource", resource}};
      const double units = real(units_in_one(resource));
      const auto show = [&](const char* name, const char* help, std::optional<double> amount) {
        if (amount) {
          set(name, help, labels, *amount / units);
        }
      };
      show("weir_pool_used", "Booked in the pool and beneath it.", figures.used);
      show("weir_pool_waiting", "Asked for by its waiting tasks.", figures.waiting);
      show("weir_pool_reservation", "Reserved for it.", figures.reservation);
      show("weir_pool_entitlement", "Its fair part now.", figures.entitlement);
      show("weir_pool_limit", "Its limit; of the root, what the fleet has.", figures.limit);
    }
  }
}

void Scrape::add_lending(const std::string& shard, view::Board& board) {
  struct Lent {
    std::map<LoanState, std::int64_t> nodes;
    Amounts size;
    Amounts borrowed;
  };
  std::map<std::string, Lent> leases;
  view::each_loan(board.mirror(), [&](const view::LoanFacts& facts) {
    Lent& lent = leases[facts.loan->lease];
    ++lent.nodes[facts.loan->state];
    weir::add(lent.size, facts.size());
    weir::add(lent.borrowed, facts.borrowed());
  });
  const Policy& policy = *board.mirror().context().policy;
  for (const Lease& lease : policy.leases) {
    Lent& lent = leases[lease.name];
    for (const LoanState state :
         {LoanState::open, LoanState::closed, LoanState::stale, LoanState::strained}) {
      set("weir_lease_nodes", "The nodes that a lease governs.",
          {{"shard", shard},
           {"lease", lease.name},
           {"state", absl::AsciiStrToUpper(std::string{to_text(state)})}},
          real(lent.nodes[state]));
    }
    for (const std::string resource : {"gpu", "cpu", "memory"}) {
      const prometheus::Labels labels{
          {"shard", shard}, {"lease", lease.name}, {"resource", resource}};
      set("weir_lease_size", "What borrowers may hold under it now.", labels,
          static_cast<double>(lent.size[resource]) / real(units_in_one(resource)));
      set("weir_lease_borrowed", "What they hold.", labels,
          static_cast<double>(lent.borrowed[resource]) / real(units_in_one(resource)));
    }
  }
  const Rentals& rentals = board.mirror().ledger().rentals();
  for (const OverflowGroup& group : policy.overflow) {
    const prometheus::Labels labels{{"shard", shard}, {"group", group.name}};
    set("weir_overflow_nodes", "Requested or registered.", labels, real(rentals.nodes(group.name)));
    set("weir_overflow_spent", "In the last 24 hours, with what is committed.", labels,
        rentals.spent(group.name, board.now().wall));
  }
}

Response Scrape::finish(Meters& meters) {
  std::int64_t pages = 0;
  std::ifstream{"/proc/self/statm"} >> pages >> pages;
  set("process_resident_memory_bytes", "Resident memory.", {}, real(pages * sysconf(_SC_PAGESIZE)));
  prometheus::BuildCounter()
      .Name("process_cpu_seconds_total")
      .Help("Processor time of all threads.")
      .Register(registry_)
      .Add({})
      .Increment(real(std::clock()) / CLOCKS_PER_SEC);
  const prometheus::TextSerializer serializer;
  return {.body = serializer.Serialize(meters.registry().Collect()) +
                  serializer.Serialize(registry_.Collect()),
          .type = "text/plain; version=0.0.4; charset=utf-8"};
}

}  // namespace weir::http
