#include "codec/submit_decoder.hpp"

#include <fmt/format.h>

#include "codec/constraint_codec.hpp"
#include "codec/event_parts.hpp"
#include "codec/resource_list.hpp"
#include "codec/spelling.hpp"
#include "codec/time.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

/// Of `retries` and `max_failures`: far from overflow when one more is counted.
constexpr int most_failures = 1'000'000;

std::optional<Duration> read_duration(const std::string& text, const Field& field) {
  return text.empty() ? std::nullopt : std::optional{parse_duration(text, field)};
}

JobKind read_job_kind(const std::string& text, const Field& field) {
  return text.empty() ? JobKind::batch : static_cast<JobKind>(chosen(text, job_kind_names, field));
}

Demand read_demand(const v1::Submit& in, const Field& field) {
  Demand demand;
  demand.resources = read_task_resources(sorted(in.resources()), field.member("resources"));
  demand.models =
      as_set(read_list(in.models(), limits::entries_per_list, field, "models", required_name));
  demand.selector = read_labels(in.selector(), field.member("selector"));
  demand.max_delay = read_duration(in.max_delay(), field.member("max_delay"));
  if (demand.max_delay == Duration{}) {
    field.member("max_delay").refuse("must be above 0; leave it out to tolerate any delay");
  }
  if (in.has_max_loss()) {
    demand.max_loss = checked_fraction(in.max_loss(), field.member("max_loss"));
  }
  read_constraints(in, field, demand);
  demand.same_numa = in.same_numa();
  return demand;
}

UpgradePlan read_upgrade(const v1::Submit::Upgrade& in, const Field& field) {
  UpgradePlan plan;
  if (in.has_batch()) {
    plan.batch = checked_integer(in.batch(), 1, limits::tasks_per_job, field.member("batch"));
  }
  plan.min_ready =
      read_duration(in.min_ready(), field.member("min_ready")).value_or(plan.min_ready);
  plan.max_failures =
      checked_integer(in.max_failures(), 0, most_failures, field.member("max_failures"));
  plan.auto_rollback = in.auto_rollback();
  return plan;
}

Scaling read_scale(const v1::Submit::Scale& in, const JobSpec& job, const Field& field) {
  if (job.kind == JobKind::batch || job.kind == JobKind::daemon) {
    field.refuse(fmt::format("only a service or a stateful job scales, and this is of kind {}",
                             to_text(job.kind)));
  }
  Scaling scale{checked_number(in.per_task(), limits::quantity, field.member("per_task")),
                job.tasks};
  if (scale.per_task == 0) {
    field.member("per_task").refuse("is required: the load that one task carries, above 0");
  }
  if (in.has_min_tasks()) {
    scale.least = checked_integer(in.min_tasks(), job.min_tasks, limits::tasks_per_job,
                                  field.member("min_tasks"));
  }
  if (in.max_tasks() == 0) {
    field.member("max_tasks").refuse("is required");
  }
  scale.most = checked_integer(in.max_tasks(), std::max(scale.least, job.tasks),
                               limits::tasks_per_job, field.member("max_tasks"));
  return scale;
}

void check_daemon(const JobSpec& job, const Field& field) {
  const auto refuse_if = [&](bool given, std::string_view name) {
    if (given) {
      field.member(name).refuse(
          "a daemon has one task on every node that matches, and stays there; leave this out");
    }
  };
  refuse_if(job.min_tasks != 1, "min_tasks");
  refuse_if(job.tasks != 1, "tasks");
  refuse_if(job.migratable, "migratable");
  refuse_if(!job.cluster.empty(), "cluster");
  refuse_if(!job.layout.spread.empty(), "spread");
  refuse_if(job.layout.topology.has_value(), "topology");
}

Adoption read_adoption(const v1::Submit::Adopt& in, const Field& field) {
  return {required_name(in.node(), field.member("node")),
          as_set(read_list(in.cards(), limits::cards_per_node, field, "cards", required_name)),
          in.foreign()};
}

void check_supervised(const JobSpec& job, const v1::Submit& in, const Field& field) {
  const auto refuse_if = [&](bool given, std::string_view name, const std::string& cause) {
    if (given) {
      field.member(name).refuse(cause);
    }
  };
  const std::string once = "the tasks of a supervised or adopted job run only once; leave this out";
  refuse_if(job.kind >= JobKind::stateful, "kind",
            "a supervised or adopted job is a batch job or a service");
  refuse_if(job.retries != 0, "retries", once);
  refuse_if(in.has_upgrade(), "upgrade", once);
  refuse_if(in.has_scale(), "scale", once);
  refuse_if(job.adopt && job.tasks != 1, "tasks", "an adopted job has one task");
  refuse_if(job.adopt && !job.after.empty(), "after", "an adopted job runs already");
  refuse_if(job.is_foreign() && job.migratable, "migratable", "Weir never moves a foreign task");
  refuse_if(job.is_foreign() && job.preemptible, "preemptible", "Weir never evicts a foreign task");
}

/// Refuses what means nothing for the job's kind.
void check_kind(const JobSpec& job, bool has_upgrade, const Field& field) {
  if (job.kind == JobKind::batch && has_upgrade) {
    field.member("upgrade").refuse(
        "a batch job is not upgraded; this is for the kinds service, stateful and daemon");
  }
  if (job.kind != JobKind::batch && job.retries != 0) {
    field.member("retries").refuse(fmt::format(
        "only a batch job has a limit of retries; the tasks of a {} job are always started again",
        to_text(job.kind)));
  }
  if (job.kind == JobKind::daemon) {
    check_daemon(job, field);
  }
}

}  // namespace

std::shared_ptr<const JobSpec> read_job(const v1::Submit& in, const Field& field) {
  auto job = std::make_shared<JobSpec>();
  job->key = read_key(in, field);
  job->kind = read_job_kind(in.kind(), field.member("kind"));
  job->pool = pool_path(in.pool(), field.member("pool"));
  job->priority = in.priority();
  job->service_class = optional_name(in.service_class(), field.member("service_class"));
  job->priority_given = !job->service_class.empty() && in.has_priority();
  if (in.has_tasks()) {
    job->tasks = checked_integer(in.tasks(), 1, limits::tasks_per_job, field.member("tasks"));
  }
  if (in.has_min_tasks()) {
    const Field least = field.member("min_tasks");
    job->min_tasks = checked_integer(in.min_tasks(), 1, limits::tasks_per_job, least);
    if (job->min_tasks > job->tasks) {
      least.refuse(fmt::format("{} is more than 'tasks', which is {}", job->min_tasks, job->tasks));
    }
  }
  job->demand = read_demand(in, field);
  job->cluster = optional_name(in.cluster(), field.member("cluster"));
  job->supervised = in.supervised() || in.has_adopt();
  job->preempts = !in.has_preempts() || in.preempts();
  if (in.has_adopt()) {
    job->adopt = read_adoption(in.adopt(), field.member("adopt"));
  }
  job->preemptible =
      in.has_preemptible() ? in.preemptible() : job->kind == JobKind::batch && !job->is_foreign();
  job->migratable = in.migratable();
  job->max_wait = read_duration(in.max_wait(), field.member("max_wait"));
  job->duration = read_duration(in.duration(), field.member("duration"));
  if (in.has_deadline()) {
    job->deadline = read_time(in.deadline(), field.member("deadline"));
  }
  check_bytes(in.spec(), limits::spec_bytes, field.member("spec"));
  job->spec = in.spec();
  job->labels = read_labels(in.labels(), field.member("labels"));
  job->layout = read_layout(in, field);
  job->retries = checked_integer(in.retries(), 0, most_failures, field.member("retries"));
  job->after = as_set(read_list(in.after(), limits::entries_per_list, field, "after",
                                read_key<v1::Submit::Parent>));
  job->upgrade = read_upgrade(in.upgrade(), field.member("upgrade"));
  check_kind(*job, in.has_upgrade(), field);
  if (job->supervised) {
    check_supervised(*job, in, field);
  }
  if (in.has_scale()) {
    job->scale = read_scale(in.scale(), *job, field.member("scale"));
    job->tasks = std::max(job->tasks, job->scale->least);
  }
  return job;
}

}  // namespace weir
