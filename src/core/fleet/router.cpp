#include "core/fleet/router.hpp"

#include <fmt/format.h>

#include <vector>

#include "core/job/scaling.hpp"
#include "core/model/limits.hpp"
#include "core/model/overloaded.hpp"

namespace weir {

using Subject = Recency::Subject;

void Router::route_job_events(const Tick& tick, const Policy& policy, const PoolTree& pools,
                              std::size_t waiting_jobs) {
  Admission admission(recorder_.ledger(), pools, policy);
  resized_.clear();
  std::int64_t waiting_room =
      policy.placement.max_waiting_jobs - static_cast<std::int64_t>(waiting_jobs);
  recency_.forget_old(tick.now.engine);
  for (std::size_t index = 0; index < tick.events.size(); ++index) {
    std::visit(
        Overloaded{
            [&](const Submit&) { submit(tick, index, admission, waiting_room); },
            [&](const Finish& finish) { to_job(tick, index, admission, finish.job, "finish.job"); },
            [&](const Cancel& cancel) { to_job(tick, index, admission, cancel.job, "cancel.job"); },
            [&](const Rollback& rollback) {
              to_job(tick, index, admission, rollback.job, "rollback.job");
            },
            [&](const Ack& ack) { acknowledge(ack, tick.now.wall); },
            [&](const JobLoad&) { load(tick, index, admission); },
            [](const auto&) {},
        },
        tick.events[index].payload);
  }
}

/// With no such command or request, the ack is a repeat or has come too late.
void Router::acknowledge(const Ack& ack, WallTime now) {
  const FleetLedger& ledger = recorder_.ledger();
  if (const Command* command = ledger.find_command(ack.decision)) {
    recorder_.mail().jobs[command->job].inputs.emplace_back(
        Answer{&ack, command->attempt, command->release, command->step});
  } else if (const Rental* asked =
                 ack.error.empty() ? nullptr : ledger.rentals().find_request(ack.decision)) {
    Rental refused = *asked;
    refused.phase = RentalPhase::ended;
    refused.until = now;
    record({.change = RentalSet{std::move(refused)}});
  }
}

void Router::load(const Tick& tick, std::size_t index, const Admission& admission) {
  const Event& event = tick.events[index];
  const auto& [key, value] = std::get<JobLoad>(event.payload);
  const FleetLedger& ledger = recorder_.ledger();
  const JobId* id = ledger.find_job(key);
  if (id == nullptr || admission.out_of_scope(key, event.scope)) {
    to_job(tick, index, admission, key, "load.job");  // It says why not.
    return;
  }
  const JobSpec& job = *ledger.job(*id);
  if (job.kind == JobKind::batch || job.kind == JobKind::daemon) {
    recorder_.refuse({index, key, "load.job",
                      fmt::format("{} is of kind {}; only a service or a stateful job scales",
                                  to_text(key), to_text(job.kind))});
    return;
  }
  record({.change = LoadSeen{key, value, event.measured(tick.now.wall)}});
  if (!job.scale) {
    return;
  }
  const std::int32_t tasks = tasks_for(*job.scale, ledger.loads().at(key));
  // An earlier load of this tick may have asked for another number.
  if (tasks != job.tasks || resized_.contains(*id)) {
    resized_.insert(*id);
    recorder_.mail().jobs[*id].inputs.emplace_back(Resize{tasks});
  }
}

void Router::tariff(const Tick& tick, std::size_t index) {
  const Event& event = tick.events[index];
  const auto& [cluster, rates] = std::get<SetTariff>(event.payload);
  if (const Tariffs& known = recorder_.ledger().tariffs();
      !known.knows(cluster) && known.clusters() >= limits::clusters) {
    recorder_.refuse(
        {index,
         {},
         "tariff.cluster",
         fmt::format("a shard holds tariffs for at most {} clusters", limits::clusters)});
  } else {
    record({.change = TariffSet{cluster, rates, event.measured(tick.now.wall)}});
  }
}

void Router::submit(const Tick& tick, std::size_t index, Admission& admission,
                    std::int64_t& waiting_room) {
  const Event& event = tick.events[index];
  const auto& given = std::get<Submit>(event.payload).job;
  auto examined = admission.examine(given, event.scope);
  if (auto* objection = std::get_if<Objection>(&examined)) {
    recorder_.refuse(
        {index, given->key, std::move(objection->field), std::move(objection->message)});
    return;
  }
  const auto& job = std::get<std::shared_ptr<const JobSpec>>(examined);
  const JobId* live = recorder_.ledger().find_job(job->key);
  if (const JobState* outcome = recorder_.ledger().find_ended(job->key)) {
    recorder_.refuse(refuse_ended_run(index, job->key, *outcome));
  } else if (live == nullptr && waiting_room <= 0 && !job->adopt) {
    recorder_.refuse({index, job->key, "submit",
                      "the queue is full (placement.max_waiting_jobs); submit it again later"});
  } else if (const Recency::Key key{Subject::job, job->key};
             recency_.outdates(key, event.time) || !submits_.admit(key, event.time, tick.now)) {
    return;
  } else if (live != nullptr) {
    admission.note_update(job);
    recorder_.mail().jobs[*live].inputs.emplace_back(JobEvent{&event, index, job});
  } else {
    waiting_room -= job->adopt ? 0 : 1;
    record({.job = job->key, .change = JobSet{job}});
    if (job->adopt) {
      adopted_.push_back(job->key);
    }
  }
}

void Router::route_adoptions(const std::function<bool(JobId)>& waits) {
  const FleetLedger& ledger = recorder_.ledger();
  for (const JobKey& key : std::exchange(adopted_, {})) {
    const JobId* id = ledger.find_job(key);
    if (id == nullptr || !waits(*id)) {
      continue;
    }
    const std::shared_ptr<const JobSpec>& job = ledger.job(*id);
    const std::string& name = job->adopt.value().node;
    if (const NodeSpec* node = ledger.find_node(name);
        node != nullptr && (job->cluster.empty() || job->cluster == node->cluster)) {
      recorder_.mail().clusters[node->cluster].adopted.push_back(job);
    } else {
      record({.job = key,
              .change = TasksEnded{
                  0, fmt::format("it cannot be adopted: node '{}' is not registered{}", name,
                                 job->cluster.empty() ? "" : " in cluster " + job->cluster)}});
    }
  }
}

void Router::note_submits(const Tick& tick) {
  submits_ = {};
  std::vector<bool> refused(tick.events.size());
  for (const RefusedEvent& event : recorder_.refused()) {
    refused[event.index] = true;
  }
  for (std::size_t index = 0; index < tick.events.size(); ++index) {
    if (!refused[index] && std::holds_alternative<Submit>(tick.events[index].payload)) {
      in_time(tick.events[index], tick.now);
    }
  }
}

void Router::to_job(const Tick& tick, std::size_t index, const Admission& admission,
                    const JobKey& key, const std::string& field) {
  const Event& event = tick.events[index];
  const bool cancel = std::holds_alternative<Cancel>(event.payload);
  if (auto objection = admission.out_of_scope(key, event.scope)) {
    recorder_.refuse({index, key, field, *std::move(objection)});
  } else if (const JobId* job = recorder_.ledger().find_job(key)) {
    recorder_.mail().jobs[*job].inputs.emplace_back(JobEvent{&event, index});
  } else if (recorder_.ledger().find_ended(key) != nullptr) {
    return;
  } else if (cancel && !key.run.empty() && event.scope.empty()) {
    // It may have overtaken its submit. Without a run, it could as well be meant for an old job.
    // From a team's topic, it could bar the name of another team's run.
    record(
        {.job = key,
         .change = StatusSet{{JobState::cancelled, Reason::none, "cancelled before any submit"}}});
    record({.job = key, .change = JobRetired{JobState::cancelled}});
  } else {
    recorder_.refuse({index, key, field,
                      fmt::format("{} is not known{}", to_text(key),
                                  key.run.empty() ? "; if it has a `run`, give that too" : "")});
  }
}

void Router::route_samples(const Tick& tick) {
  for (std::size_t index = 0; index < tick.events.size(); ++index) {
    if (std::holds_alternative<Sample>(tick.events[index].payload)) {
      route_sample(tick.events[index], index);
    } else if (std::holds_alternative<Report>(tick.events[index].payload)) {
      route_report(tick.events[index], index);
    }
  }
}

void Router::route_report(const Event& event, std::size_t index) {
  const std::string& name = std::get<Report>(event.payload).node;
  const Recency::Key removal{Subject::removed_node, {name}};
  if (recency_.outdates(removal, event.time)) {
    return;
  }
  if (const NodeSpec* node = recorder_.ledger().find_node(name)) {
    recorder_.watch().hear(name);
    recorder_.mail().clusters[node->cluster].samples.push_back(&event);
  } else if (!recency_.knows(removal)) {
    recorder_.refuse({index, {}, "report.node", fmt::format("node '{}' is not registered", name)});
  }
}

void Router::judge_silence(const ReconciliationPolicy& policy) {
  while (std::optional<Change> change = recorder_.watch().next_change(policy)) {
    const auto* set = std::get_if<LivenessSet>(&*change);
    std::string cluster = set != nullptr ? recorder_.ledger().find_node(set->node)->cluster : "";
    record({.cluster = std::move(cluster), .change = *std::move(change)});
  }
}

void Router::route_sample(const Event& event, std::size_t index) {
  const auto& sample = std::get<Sample>(event.payload);
  bool routed = false;
  const auto send = [&](const auto* owner) {
    if (owner != nullptr) {
      auto& samples = recorder_.mail().clusters[owner->cluster].samples;
      if (samples.empty() || samples.back() != &event) {
        samples.push_back(&event);
      }
      routed = true;
    }
  };
  // What was measured before a removal says nothing of what took the name afterwards.
  if (!sample.node.empty()) {
    if (recency_.outdates({Subject::removed_node, {sample.node}}, event.time)) {
      return;
    }
    send(recorder_.ledger().find_node(sample.node));
    // Samples still under way when a node is removed are no mistake.
    if (!routed && !recency_.knows({Subject::removed_node, {sample.node}})) {
      recorder_.refuse(
          {index, {}, "sample.node", fmt::format("node '{}' is not registered", sample.node)});
    }
    return;
  }
  for (const LinkSample& link : sample.links) {
    if (recency_.outdates({Subject::removed_link, {link.name}}, event.time)) {
      routed = true;
    } else {
      send(recorder_.ledger().find_link(link.name));
    }
  }
  if (!routed && !sample.links.empty()) {
    recorder_.refuse({index,
                      {},
                      "sample.links[0].name",
                      fmt::format("no shared link '{}' is registered; for a node's own link, give "
                                  "the sample a `node`",
                                  sample.links.front().name)});
  }
}

void Router::answer_pings(const Tick& tick) {
  for (const Event& event : tick.events) {
    if (const auto* ping = std::get_if<Ping>(&event.payload)) {
      record({.change = Pinged{ping->text}});
    }
  }
}

void Router::observe(const Tick& tick) {
  recency_.forget_old(tick.now.engine);
  for (const Event& event : tick.events) {
    in_time(event, tick.now);
  }
}

/// Notes the event, and says whether it is the latest word on its node, link or job.
bool Router::in_time(const Event& event, const Moment& now) {
  const auto admit = [&](Subject subject, JobKey name) {
    return recency_.admit({subject, std::move(name)}, event.time, now);
  };
  const auto removal = [&](Subject subject, Subject removed, const std::string& name) {
    const bool latest = admit(subject, {name});
    if (latest) {
      recency_.admit({removed, {name}}, event.time.value_or(now.wall), now);
    }
    return latest;
  };
  return std::visit(
      Overloaded{
          [&](const Submit& given) { return admit(Subject::job, given.job->key); },
          [&](const SetNode& given) { return admit(Subject::node, {given.node->name}); },
          [&](const SetLink& given) { return admit(Subject::link, {given.link.name}); },
          [&](const RemoveLink& given) {
            return removal(Subject::link, Subject::removed_link, given.name);
          },
          [&](const RemoveNode& given) {
            return removal(Subject::node, Subject::removed_node, given.name);
          },
          [&](const Drain& given) { return admit(Subject::drain, {given.node, given.card}); },
          [&](const PauseMigration&) { return admit(Subject::pause, {}); },
          [](const auto&) { return true; },
      },
      event.payload);
}

}  // namespace weir
