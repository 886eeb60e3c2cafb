#include "tests/codec/random_model.hpp"

#include <algorithm>
#include <array>

#include "codec/time.hpp"
#include "core/model/limits.hpp"

namespace weir {

std::int64_t RandomModel::up_to(std::int64_t most) {
  return static_cast<std::int64_t>(bits_() % (static_cast<std::uint64_t>(most) + 1));
}

std::int64_t RandomModel::amount() {
  const std::array choices{std::int64_t{0}, limits::quantity, up_to(limits::quantity),
                           up_to(999) << 30, up_to(999) * 1'000'000};
  return choices.at(static_cast<std::size_t>(up_to(4)));
}

double RandomModel::fraction() {
  return flag() ? static_cast<double>(up_to(1)) : static_cast<double>(bits_()) / 0x1p64;
}

Duration RandomModel::duration() {
  return Duration{up_to(flag() ? 2000 : longest_duration.count() / 4)};
}

std::string RandomModel::name() {
  constexpr std::array stems{"n", "Zürich ", "卡/", "\"\\", "😀{", "a-name-too-long-to-be-inline-"};
  return stems.at(static_cast<std::size_t>(up_to(5))) + std::to_string(names_++);
}

Labels RandomModel::labels() {
  Labels labels;
  for (auto left = up_to(3); left > 0; --left) {
    labels.insert({name(), name_or_none()});
  }
  return labels;
}

std::vector<Taint> RandomModel::taints() {
  std::vector<Taint> taints;
  for (auto left = up_to(2); left > 0; --left) {
    taints.push_back({name(), name_or_none(), any_to(TaintEffect::no_execute)});
  }
  std::ranges::sort(taints);
  return taints;
}

void RandomModel::constrain(Demand& demand) {
  for (auto left = up_to(2); left > 0; --left) {
    LabelExpression& expression =
        demand.match.emplace_back(LabelExpression{name(), any_to(LabelOperator::lt)});
    if (expression.test <= LabelOperator::not_in) {
      expression.values = {"", name()};
    } else if (expression.test >= LabelOperator::gt) {
      expression.values = {std::to_string(amount() - 500)};
    }
    demand.tolerations.push_back({left == 1 ? name_or_none() : name(), maybe(name_or_none()),
                                  maybe(any_to(TaintEffect::no_execute))});
  }
  std::ranges::sort(demand.match);
  std::ranges::sort(demand.tolerations);
  demand.same_numa = flag();
  if (!demand.match.empty() && flag()) {
    demand.any_of = {{demand.match.front()}};
    demand.card_tags[any_to(CardKind::nic)] = name();
  }
}

Layout RandomModel::layout() {
  Layout layout{.max_per_node = flag() ? small() : 0, .topology = maybe(Topology{name(), flag()})};
  for (auto left = up_to(2); left > 0; --left) {
    layout.affinity.push_back({name(), labels(), name_or_none()});
    layout.anti_affinity.push_back({"", {{name(), name_or_none()}}, name_or_none()});
    layout.spread.push_back({name(), small() + 1});
    const std::vector<LabelExpression> tests{{name(), LabelOperator::exists}};
    const Affinity among{name(), labels(), "", tests};
    const Spread shared{name(), 1, among, small(), flag(), flag()};
    layout.spread.push_back(shared);
    layout.prefer.insert(layout.prefer.end(), {{.weight = 100, .match = tests},
                                               {.affinity = among},
                                               {.anti_affinity = among},
                                               {.spread = shared}});
  }
  return layout;
}

void RandomModel::fit_to_kind(JobSpec& job) {
  if ((job.kind == JobKind::service || job.kind == JobKind::stateful) && flag()) {
    job.scale = {fraction() + 1, job.min_tasks, job.tasks + 1};
  }
  if (job.kind == JobKind::batch) {
    job.retries = small();
  } else if (flag()) {
    job.upgrade = {small() + 1, flag() ? duration() : Duration{}, small(), flag()};
  }
  if (job.kind == JobKind::daemon) {
    job.tasks = 1;
    job.min_tasks = 1;
    job.migratable = false;
    job.layout.spread.clear();
    job.layout.topology.reset();
  } else {
    job.cluster = name_or_none();
  }
  job.preempts = flag();
  job.supervised = job.kind <= JobKind::service && !job.scale && job.retries == 0 &&
                   job.upgrade == UpgradePlan{};
  if (job.supervised && job.after.empty()) {
    job.tasks = job.min_tasks = 1;
    job.adopt = {name(), {name()}, !job.preemptible && !job.migratable};
  }
}

HostResources RandomModel::host() {
  HostResources host{.cpu = {(amount() * 999) + small()}, .memory = {amount()}};
  for (auto left = up_to(3); left > 0; --left) {
    host.named.insert({name(), Milli{amount() + 1}});
  }
  return host;
}

std::shared_ptr<const NodeSpec> RandomModel::node() {
  NodeSpec node{name(), name(), labels(), host()};
  for (auto left = up_to(3); left > 0; --left) {
    node.links.push_back({name(), link().rate});
    CardSpec card{name(), any_to(CardKind::nic), name_or_none(), name_or_none(), {amount()}};
    card.queues = card.kind == CardKind::nic ? small() : 0;
    if (flag()) {
      card.path = {node.links.back().name, name()};
    }
    card.numa = maybe(small() / 300);
    card.tags = flag() ? std::vector{name()} : std::vector<std::string>{};
    node.cards.push_back(card);
  }
  node.taints = taints();
  node.describes = any_to(Describes::links);
  return std::make_shared<const NodeSpec>(node);
}

Resources RandomModel::resources() {
  Resources resources{host(), {}, {amount()}, small(), {amount()}};
  for (Milli& cards : resources.accelerators) {
    cards = flag() ? Milli{small()} : whole_card * up_to(8);
  }
  return resources;
}

std::shared_ptr<const JobSpec> RandomModel::job() {
  const std::int32_t tasks = small() + 1;
  const std::string service_class = name_or_none();
  const bool priority_given = !service_class.empty() && flag();
  const bool has_priority = (service_class.empty() || priority_given) && flag();
  JobSpec job{.key = key(),
              .kind = any_to(JobKind::daemon),
              .pool = flag() ? "/ml/vision" : "",
              .priority = has_priority ? static_cast<std::int32_t>(bits_()) : 0,
              .tasks = tasks,
              .min_tasks = flag() ? 1 : tasks,
              .demand = {resources(),
                         {"A10", "T4" + name()},
                         labels(),
                         maybe(duration() + Duration{1}),
                         maybe(fraction())},
              .preemptible = flag(),
              .migratable = flag(),
              .max_wait = maybe(duration()),
              .duration = maybe(duration()),
              .deadline = maybe(wall()),
              .spec = name() + std::string{"\n\0\x7f\xc2\x9b", 5},
              .service_class = service_class,
              .priority_given = priority_given,
              .labels = labels(),
              .layout = layout()};
  for (auto left = up_to(2); left > 0; --left) {
    job.after.push_back(key());
  }
  std::ranges::sort(job.after);
  constrain(job.demand);
  fit_to_kind(job);
  return std::make_shared<const JobSpec>(job);
}

std::shared_ptr<const JobSpec> RandomModel::admitted_job() {
  JobSpec admitted = *job();
  admitted.demand.burst_room = {amount()};
  return std::make_shared<const JobSpec>(admitted);
}

Sample RandomModel::sample() {
  Sample sample{.node = name(),
                .cpu_used = maybe(Milli{up_to(1'000'000'000)}),
                .memory_used = maybe(Bytes{amount()}),
                .healthy = maybe(flag()),
                .pressure = {maybe(fraction()), maybe(fraction()), maybe(fraction())}};
  for (auto left = up_to(3); left > 0; --left) {
    sample.links.push_back({name(), maybe(BitsPerSecond{amount()}), maybe(fraction()),
                            maybe(duration()), maybe(flag()), maybe(Bytes{amount()})});
    sample.cards.push_back({name(), maybe(fraction()), maybe(flag())});
    sample.tasks.push_back({key(), small(), maybe(BitsPerSecond{amount()})});
  }
  return sample;
}

Report RandomModel::report() {
  std::vector<ReportedTask> tasks;
  for (auto left = up_to(3); left > 0; --left) {
    const bool ended = flag();
    tasks.push_back({key(), small(), small() + 1, ended, ended ? name_or_none() : ""});
  }
  return {name(), maybe(tasks)};
}

Event RandomModel::event() {
  const bool pending = flag();
  const std::array<decltype(Event::payload), std::variant_size_v<decltype(Event::payload)>> kinds{
      std::monostate{},
      SetNode{node()},
      RemoveNode{name()},
      SetLink{link()},
      RemoveLink{name()},
      sample(),
      Submit{job()},
      Ack{id(), pending ? "" : name_or_none(), pending},
      Finish{key(), maybe(small()), maybe(small() + 1), name_or_none()},
      Cancel{key()},
      Ping{name_or_none()},
      Drain{name(), name_or_none(), flag()},
      PauseMigration{flag()},
      report(),
      Rollback{key()},
      SetTariff{name(), tariff()},
      JobLoad{key(), fraction()}};
  return {maybe(wall()), kinds.at(static_cast<std::size_t>(up_to(std::ssize(kinds) - 1)))};
}

Placement RandomModel::placement() {
  Placement placement{.node = name()};
  for (auto left = up_to(3); left > 0; --left) {
    placement.cards.push_back({name(), name_or_none(), {small()}, {amount()}, small()});
    placement.paths.push_back({{name(), flag()}, {name(), flag()}});
  }
  return placement;
}

Peers RandomModel::peers() {
  const std::vector<Peer> members{{0, name()}, {small() + 1, name()}};
  return flag() ? std::make_shared<const std::vector<Peer>>(members) : nullptr;
}

Hold RandomModel::hold() {
  Hold hold{any_to(HoldKind::deferred), {}, {}, engine(), engine(), name_or_none()};
  for (auto left = up_to(2); left > 0; --left) {
    hold.places.push_back(placement());
    hold.awaited.push_back({key(), attempt()});
  }
  return hold;
}

PoolSpec RandomModel::pool() {
  PoolSpec pool{.path = '/' + name(), .share = fraction()};
  for (auto left = up_to(2); left > 0; --left) {
    pool.reservation.insert({name(), amount() * 1000});
    pool.limit.insert({name(), amount()});
    pool.shares.insert({name(), fraction()});
  }
  return pool;
}

JobStatus RandomModel::status() {
  return {any_to(JobState::dropped), any_to(last_reason), name_or_none()};
}

/// A command carries its links as one list.
Placement RandomModel::published_placement() {
  Placement where = placement();
  where.paths.assign(static_cast<std::size_t>(up_to(1)), {{name()}, {name()}});
  return where;
}

Decision RandomModel::decision() {
  // A command carries only part of the job.
  const auto carried = std::make_shared<const JobSpec>(
      JobSpec{.key = key(), .demand = {resources()}, .spec = job()->spec});
  const Move move{
      id(), published_attempt(), published_placement(), published_placement(), {amount()}};
  const std::array<decltype(Decision::payload), std::variant_size_v<decltype(Decision::payload)>>
      kinds{Place{carried, published_attempt(), name(), published_placement(), name_or_none(),
                  peers()},
            Release{key(), published_attempt(), name(), any_to(last_release_cause), name_or_none(),
                    flag() ? duration() : Duration{}},
            Status{key(), status()},
            Reject{name(), key(), name_or_none(), name()},
            Pong{name_or_none()},
            Migrate{carried, std::make_shared<const Move>(move), any_to(Step::abort), name(),
                    name_or_none()},
            Notice{any_to(last_notice_kind), name_or_none(), name()},
            Throttle{key(), published_attempt(), name(), (small() % 100) + 1, name()},
            Provision{name(), name(), maybe(node_template()), name_or_none(), key(), name()}};
  return {id(), kinds.at(static_cast<std::size_t>(up_to(std::ssize(kinds) - 1)))};
}

std::string RandomModel::damage(std::string bytes) {
  constexpr std::array<std::string_view, 12> pieces{"{",    "}",  "[",     "]", "\"",  ",",
                                                    "null", "-1", "1e400", ":", "\\u", "\n- "};
  for (auto left = up_to(2) + 1; left > 0; --left) {
    const auto at = static_cast<std::size_t>(up_to(std::ssize(bytes)));
    const auto length = static_cast<std::size_t>(up_to(12));
    switch (up_to(3)) {
      case 0:
        bytes.replace(at, 1, 1, static_cast<char>(bits_()));
        break;
      case 1:
        bytes.erase(at, length);
        break;
      case 2:
        bytes.insert(at, bytes.substr(at, length));
        break;
      default:
        bytes.insert(at, pieces.at(length % pieces.size()));
    }
  }
  return bytes;
}

}  // namespace weir
