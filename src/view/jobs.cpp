#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <ranges>

#include "codec/text.hpp"
#include "debug/wording.hpp"
#include "view/census.hpp"
#include "view/pager.hpp"

namespace weir::view {
namespace {

constexpr std::size_t most_tasks_shown = 1'000;
constexpr std::size_t most_decisions_shown = 20;
/// Keeps every read short, since ticks queue up behind it.
constexpr std::int32_t most_tasks_tried = 10'000;

enum class JobOrder : std::uint8_t { queue, name, recent, gpu };
constexpr auto job_orders = std::to_array<std::string_view>({"queue", "name", "recent", "gpu"});

template <typename Enum>
std::vector<std::string_view> names_between(Enum first, Enum last) {
  std::vector<std::string_view> names;
  for (auto value = static_cast<int>(first); value <= static_cast<int>(last); ++value) {
    names.push_back(to_text(static_cast<Enum>(value)));
  }
  return names;
}

/// A live run, or one that has ended.
struct JobRow {
  const JobSpec* spec = nullptr;
  StatusGist gist;
  const JobLedger* ledger = nullptr;  // Null once it has ended.
  const EndedJob* ended = nullptr;

  [[nodiscard]] JobStatus status() const {
    return ledger != nullptr ? present_status(*ledger) : ended->status;
  }

  [[nodiscard]] WallTime since(const Board& board) const {
    return ledger != nullptr ? board.wall_time(status_since(*ledger)) : ended->time;
  }
};

JobRow row_of(const JobLedger& job) {
  return {job.spec().get(), present_gist(job), &job};
}

JobRow row_of(const EndedJob& job) {
  return {job.spec.get(), {job.status.state, job.status.reason}, nullptr, &job};
}

Amounts booked_by(const JobRow& job) {
  Amounts booked;
  if (job.ledger != nullptr) {
    for (const Holding& holding : job.ledger->holdings()) {
      add(booked, amounts_of(holding.job->demand.resources), holding.staying + holding.leaving);
    }
  }
  return booked;
}

Rank rank_of(const JobRow& job, JobOrder order) {
  Rank rank{.name = job.spec->key.name.c_str(), .part = job.spec->key.run.c_str()};
  // On the engine's clock, by which an item's rank stays the same from tick to tick.
  const auto since = [&] {
    return static_cast<double>(job.ledger != nullptr
                                   ? status_since(*job.ledger).time_since_epoch().count()
                                   : job.ended->time.time_since_epoch().count());
  };
  if (order == JobOrder::gpu && job.ledger != nullptr) {
    for (const Holding& held : job.ledger->holdings()) {
      rank.figures[0] -=
          (held.job->demand.resources.of(CardKind::gpu) * (held.staying + held.leaving)).real();
    }
  } else if (order == JobOrder::recent) {
    rank.figures = {job.ended != nullptr ? 1.0 : 0.0, -since()};
  } else if (order == JobOrder::queue && job.gist.state == JobState::waiting) {
    rank.figures = {0, -static_cast<double>(job.spec->priority), since()};
  } else if (order == JobOrder::queue) {
    rank.figures =
        job.ended != nullptr ? std::array{2.0, -since(), 0.0} : std::array{1.0, 0.0, 0.0};
  }
  return rank;
}

Json status_json(const JobKey& key, const JobStatus& status) {
  return {{"job", key.name},
          {"run", key.run},
          {"state", to_text(status.state)},
          {"reason", status.reason == Reason::none ? Json{} : Json(to_text(status.reason))},
          {"message", status.message}};
}

Json job_json(const Board& board, const JobRow& job) {
  const JobSpec& spec = *job.spec;
  const auto count = [&](TaskPhase phase) {
    return job.ledger != nullptr ? job.ledger->count(phase) : 0;
  };
  Json json = status_json(spec.key, job.status());
  json.update({{"since", json_of(job.since(board))},
               {"pool", spec.pool.empty() ? "/" : spec.pool},
               {"kind", to_text(spec.kind)},
               {"priority", spec.priority},
               {"preemptible", spec.preemptible},
               {"migratable", spec.migratable},
               {"tasks", job.ledger != nullptr ? job.ledger->size() : spec.tasks},
               {"min_tasks", spec.min_tasks},
               {"running", count(TaskPhase::running)},
               {"starting", count(TaskPhase::placing)},
               {"asked", debug::demand_text(spec.demand)},
               {"resources", amounts_json(amounts_of(spec.demand.resources))},
               {"booked", amounts_json(booked_by(job))}});
  return json;
}

/// The run that is named or, with none, the latest: a live one before any that has ended.
std::optional<JobRow> find_run(Board& board, const Query& query, const std::string& name,
                               const std::optional<std::string>& run) {
  const auto fits = [&](const JobSpec& spec) {
    return spec.key.name == name && (!run || *run == spec.key.run) && query.sees(spec.pool);
  };
  const Mirror& mirror = board.mirror();
  const JobKey* latest = nullptr;
  for (auto live = board.live_jobs().lower_bound({name, ""});
       live != board.live_jobs().end() && live->first.name == name; ++live) {
    if (fits(*live->second) && (latest == nullptr || mirror.ledger().id_of(live->first) >
                                                         mirror.ledger().id_of(*latest))) {
      latest = &live->first;
    }
  }
  if (latest != nullptr) {
    return row_of(*mirror.find_job(*latest));
  }
  for (const EndedJob& ended : board.ended_jobs() | std::views::reverse) {
    if (fits(*ended.spec)) {
      return row_of(ended);
    }
  }
  return std::nullopt;
}

/// Tables print "JOB/RUN", which is taken too where no job has that name.
std::optional<JobRow> find_row(Board& board, const Query& query) {
  const std::string& name = query.name;
  const std::optional<std::string> run = query.text("run");
  std::optional<JobRow> row = find_run(board, query, name, run);
  for (auto slash = name.find('/'); !row && !run && slash != std::string::npos;
       slash = name.find('/', slash + 1)) {
    row = find_run(board, query, name.substr(0, slash), name.substr(slash + 1));
  }
  return row;
}

/// Of a run that ended before the board's past begins, only the outcome is known.
std::pair<JobKey, JobStatus> old_outcome(Board& board, const Query& query) {
  const JobKey key{query.name, query.text("run").value_or("")};
  const JobState* outcome = board.mirror().ledger().find_ended(key);
  if (outcome == nullptr || !query.scope.empty()) {
    throw NotFound{fmt::format("there is no {}{}", to_text(key),
                               query.scope.empty() ? "" : " within pool " + query.scope)};
  }
  return {key, {*outcome}};
}

/// Oldest first.
std::vector<const Announced*> latest_decisions(const Board& board, const JobKey& job) {
  std::vector<const Announced*> found;
  for (const Announced& one : board.decisions() | std::views::reverse) {
    if (found.size() == most_decisions_shown) {
      break;
    }
    if (one.job && one.job->key == job) {
      found.insert(found.begin(), &one);
    }
  }
  return found;
}

std::optional<std::set<JobKey>> jobs_on(Mirror& mirror, const std::optional<std::string>& node) {
  if (!node) {
    return std::nullopt;
  }
  std::set<JobKey> jobs;
  if (const NodeSpec* spec = mirror.ledger().find_node(*node)) {
    const ClusterLedger& ledger = mirror.cluster(spec->cluster).ledger();
    for (const BookingId booking : ledger.find_node(*node)->bookings) {
      jobs.insert(ledger.booking(booking).job->key);
    }
  }
  return jobs;
}

std::string_view phase_of(const Booking& booking) {
  if (booking.releasing) {
    return "RELEASING";
  }
  if (booking.role != Role::settled) {
    return booking.role == Role::arriving ? "ARRIVING" : "LEAVING";
  }
  return booking.confirmed ? "RUNNING" : "STARTING";
}

}  // namespace

Json amounts_json(const Amounts& amounts) {
  Json json = Json::object();
  for (const auto& [name, amount] : amounts) {
    json[name] = static_cast<double>(amount) / static_cast<double>(units_in_one(name));
  }
  return json;
}

Json placement_json(const Placement& placement) {
  Json json{{"node", placement.node}, {"cards", Json::array()}, {"links", Json::array()}};
  for (const CardGrant& card : placement.cards) {
    json["cards"].push_back({{"name", card.name}, {"share", json_of(card.share)}});
  }
  for (const LinkName& link : placement.links()) {
    json["links"].push_back({{"name", link.name}, {"shared", link.shared}});
  }
  return json;
}

Json task_json(const Booking& booking) {
  return {{"job", booking.job->key.name},
          {"run", booking.job->key.run},
          {"pool", booking.job->pool.empty() ? "/" : booking.job->pool},
          {"task", booking.attempt.task},
          {"attempt", booking.attempt.attempt},
          {"phase", phase_of(booking)},
          {"stuck", booking.stuck},
          {"bandwidth_bps", booking.resources().bandwidth.count},
          {"place", placement_json(booking.placement)}};
}

Json tasks_json(const ClusterLedger& ledger, const std::set<BookingId>& bookings,
                const Query& query) {
  Json tasks = Json::array();
  for (auto id = bookings.begin(); id != bookings.end() && tasks.size() < most_tasks_shown; ++id) {
    if (const Booking& booking = ledger.booking(*id); query.sees(booking.job->pool)) {
      tasks.push_back(task_json(booking));
    }
  }
  return tasks;
}

Json list_jobs(Board& board, const Query& query) {
  const auto state = query.choice("state", names_between(JobState::waiting, JobState::dropped));
  const auto reason = query.choice("reason", names_between(Reason::no_nodes, last_reason));
  const auto order = static_cast<JobOrder>(query.choice("sort", job_orders).value_or(0));
  const std::string pool = query.pool();
  const auto name = query.text("job");
  const Search search{query};
  const auto on_node = jobs_on(board.mirror(), query.text("node"));

  Pager<JobRow> pager{query};
  const auto offer = [&](const JobRow& job) {
    if ((!state || *state == static_cast<std::size_t>(job.gist.state)) &&
        (!reason || *reason + 1 == static_cast<std::size_t>(job.gist.reason)) &&
        query.sees(job.spec->pool) && pool_within(job.spec->pool, pool) &&
        (!name || *name == job.spec->key.name) && search.finds(job.spec->key.name) &&
        (!on_node || on_node->contains(job.spec->key))) {
      pager.offer(rank_of(job, order), job);
    }
  };
  board.mirror().each_job([&](JobId, const JobLedger& job) { offer(row_of(job)); });
  // A run that has been forgotten may be submitted again. Only its latest life is listed.
  absl::flat_hash_set<JobKey> listed;
  for (const EndedJob& ended : board.ended_jobs() | std::views::reverse) {
    if (!board.live_jobs().contains(ended.spec->key) && listed.insert(ended.spec->key).second) {
      offer(row_of(ended));
    }
  }
  return pager.page(board, [&](const JobRow& job) { return job_json(board, job); });
}

Json show_job(Board& board, const Query& query) {
  Json json = stamped(board);
  const std::optional<JobRow> job = find_row(board, query);
  if (!job) {
    const auto [key, status] = old_outcome(board, query);
    json.update(status_json(key, status));
    return json;
  }
  json.update(job_json(board, *job));
  Json places = Json::array();
  if (job->ledger != nullptr) {
    for (const auto& [leg, attempt] :
         job->ledger->attempts() | std::views::take(most_tasks_shown)) {
      const ClusterLedger& ledger = board.mirror().cluster(attempt.cluster).ledger();
      if (const Booking* booking = ledger.find_booking(job->spec->key, leg)) {
        places.push_back(task_json(*booking));
      }
    }
  }
  json["places"] = std::move(places);
  Json& decisions = json["decisions"] = Json::array();
  for (const Announced* one : latest_decisions(board, job->spec->key)) {
    decisions.push_back(Json::parse(decision_line(board, *one)));
  }
  return json;
}

debug::Explanation explain_job(Board& board, const Query& query) {
  const std::optional<std::int32_t> task =
      query.number("task", 0, std::numeric_limits<std::int32_t>::max());
  const debug::TickStamp now{board.tick(), board.now().wall};
  const std::optional<JobRow> job = find_row(board, query);
  if (!job) {
    const auto [key, status] = old_outcome(board, query);
    return {.job = key, .status = status, .as_of = now};
  }
  debug::Explanation explanation{.job = job->spec->key, .as_of = now};
  if (job->ledger != nullptr) {
    try {
      explanation = debug::explain_live_job(board.mirror(), job->spec->key, task, most_tasks_tried);
    } catch (const debug::NotInJournal& missing) {
      throw NotFound{missing.what()};
    }
  }
  explanation.status = job->status();
  for (const Announced* one : latest_decisions(board, job->spec->key)) {
    explanation.history.push_back(board.published(*one));
  }
  return explanation;
}

}  // namespace weir::view
