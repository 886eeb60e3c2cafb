#include "core/overflow/provisioner.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <utility>
#include "core/model/lookup.hpp"
#include "core/overflow/offer.hpp"
#include "core/placement/miss.hpp"
#include "core/rules/conditions.hpp"

namespace weir {
namespace {

// Between two reviews.
constexpr std::chrono::seconds least_pause{1};
constexpr std::chrono::seconds usual_pause{10};
/// What a node is first paid for, where its job has no `duration`.
constexpr std::chrono::hours usual_term{1};
/// A node is paid for in steps of this, a little before its time runs out.
constexpr std::chrono::minutes extension{5};
constexpr std::chrono::minutes notice{1};

/// Its deadline has passed, or an update has moved it far off.
bool is_past_help(const Wants& wants, const Context& context) {
  const Duration lead = overflow_lead(*context.policy);
  const JobSpec& job = *wants.job;
  const bool by_wait = wants.drop.value_or(EngineTime::max()) <= context.now.engine + lead;
  return !by_wait &&
         (job.deadline <= context.now.wall || last_start_of(job) > context.now.wall + lead);
}

}  // namespace

void Provisioner::Starts::set(JobId job, std::optional<Duration> time) {
  if (const Duration* known = lookup(times_, job); known != nullptr ? *known == time : !time) {
    return;
  }
  times_.erase(job);
  if (time) {
    times_[job] = *time;
  }
  pending_.set(job, time);
}

void Provisioner::Starts::rewind() {
  for (const auto& [job, time] : times_) {
    pending_.set(job, time);
  }
}

void Provisioner::note_refusals(JobId job, const std::optional<Wants>& wants) {
  if (wants && wants->backing_off > 0 && wants->refused && wants->job->deadline) {
    refused_[job] = *wants;
  } else {
    refused_.erase(job);
  }
}

const Wants* Provisioner::wants_of(JobId job) const {
  return queue_.waiting(job) > 0 ? &queue_.wants(job) : lookup(refused_, job);
}

std::int64_t Provisioner::rebuffed_tasks(JobId job) const {
  const Wants* wants = lookup(refused_, job);
  const NodeSpec* node = wants != nullptr && !wants->avoid.empty()
                             ? recorder_.ledger().find_node(wants->avoid.back())
                             : nullptr;
  return node != nullptr && context_.policy->leases_out(node->cluster) ? wants->backing_off : 0;
}

void Provisioner::note(JobId job) {
  const Wants* wants = wants_of(job);
  const auto last_start = wants != nullptr ? last_start_of(*wants->job) : std::nullopt;
  by_deadline_.set(job, last_start ? std::optional{last_start->time_since_epoch()} : std::nullopt);
  by_wait_.set(job, wants != nullptr && wants->drop ? std::optional{wants->drop->time_since_epoch()}
                                                    : std::nullopt);
  if (wants == nullptr) {
    pressed_.erase(job);
  }
}

void Provisioner::begin(bool anew) {
  const Moment& now = context_.now;
  if (anew) {
    pressed_.clear();
    by_deadline_.rewind();
    by_wait_.rewind();
    review_ = now.engine;
  }
  if (context_.policy->overflow.empty()) {
    return;
  }
  const Duration lead = overflow_lead(*context_.policy);
  const std::size_t before = pressed_.size();
  for (const JobId job : by_deadline_.take(now.wall.time_since_epoch() + lead)) {
    queue_.reclass(job);
    pressed_.insert(job);
  }
  for (const JobId job : by_wait_.take(now.engine.time_since_epoch() + lead)) {
    pressed_.insert(job);
  }
  if (pressed_.size() > before) {
    review_ = std::min(review_.value_or(EngineTime::max()), last_review_ + least_pause);
  }
}

void Provisioner::end() {
  const Rentals& rentals = recorder_.ledger().rentals();
  const EngineTime now = context_.now.engine;
  if (rentals.version() != seen_) {
    review_ = std::min(review_.value_or(EngineTime::max()), last_review_ + least_pause);
  }
  if (review_.value_or(EngineTime::max()) > now) {
    return;
  }
  std::erase_if(pressed_, [&](JobId job) {
    return wants_of(job) == nullptr || is_past_help(*wants_of(job), context_);
  });
  take_stock();
  std::vector<JobId> jobs(pressed_.begin(), pressed_.end());
  // Those with nodes on their way go first, so that others can have what they leave.
  std::set<JobKey> awaiting;
  for (const Stock& stock : stocks_) {
    for (const auto& [request, room] : stock.room) {
      awaiting.insert(room.kept_for);
    }
  }
  std::ranges::stable_sort(jobs, std::greater{}, [&](JobId job) {
    const JobSpec& spec = *wants_of(job)->job;
    return std::pair{awaiting.contains(spec.key), spec.priority};
  });
  for (const JobId job : jobs) {
    if (wants_nodes(job)) {
      serve(job);
    }
  }
  for (const auto& [request, entry] : std::map{rentals.all()}) {
    tend(entry);
  }
  for (const Stock& stock : std::exchange(stocks_, {})) {
    if (stock.shortage.empty() == rentals.is_short(stock.group->name)) {
      record(OverflowShort{stock.group->name, stock.shortage});
    }
  }
  seen_ = rentals.version();
  last_review_ = now;
  review_ =
      pressed_.empty() && !rentals.any_open() ? std::nullopt : std::optional{now + usual_pause};
}

std::optional<EngineTime> Provisioner::wake() const {
  const Moment& now = context_.now;
  EngineTime first = review_.value_or(EngineTime::max());
  if (!context_.policy->overflow.empty()) {
    const Duration lead = overflow_lead(*context_.policy);
    if (const auto start = by_wait_.next()) {
      first = std::min(first, EngineTime{*start - lead});
    }
    if (const auto start = by_deadline_.next()) {
      first = std::min(first, now.engine + (WallTime{*start - lead} - now.wall));
    }
  }
  return first == EngineTime::max() ? std::nullopt : std::optional{std::max(first, now.engine)};
}

void Provisioner::take_stock() {
  const Rentals& rentals = recorder_.ledger().rentals();
  for (const OverflowGroup& group : context_.policy->overflow) {
    Stock& stock =
        stocks_.emplace_back(Stock{.group = &group,
                                   .nodes = rentals.nodes(group.name),
                                   .spent = rentals.spent(group.name, context_.now.wall)});
    for (const auto& [request, entry] : rentals.all()) {
      const Rental& rental = entry.rental;
      if (rental.group != group.name) {
        continue;
      }

      stock.paused |= rental.phase == RentalPhase::ended && rental.node.empty() &&
                      context_.now.engine < entry.changed + group.startup;
      if (rental.phase <= RentalPhase::running && entry.tasks == 0) {
        const JobId* job = recorder_.ledger().find_job(entry.job);
        stock.room[request].kept_for =
            job != nullptr && pressed_.contains(*job) && wants_nodes(*job) ? entry.job : JobKey{};
      }
    }
  }
}

/// More nodes are of no use to a job that its pool stops, that is about to have room, or that has
/// to be beside something.
bool Provisioner::wants_nodes(JobId job) const {
  const JobSpec& spec = *wants_of(job)->job;
  if (spec.kind == JobKind::daemon || !spec.layout.affinity.empty()) {
    return false;
  }
  if (queue_.waiting(job) == 0) {
    return rebuffed_tasks(job) > 0;
  }
  const Setback* setback = queue_.setback_of(job);
  return setback != nullptr && !setback->full_pool &&
         setback->verdict.reason != Reason::not_reserved &&
         setback->verdict.reason != Reason::preempting &&
         setback->verdict.reason != Reason::deferred && !queue_.has_homes(job);
}

/// The group whose further nodes cost the least goes first, so room that is paid for counts before
/// any.
void Provisioner::serve(JobId job) {
  const Wants& wants = *wants_of(job);
  const Policy& policy = *context_.policy;
  auto tasks = static_cast<std::int64_t>(queue_.waiting(job)) + rebuffed_tasks(job);
  std::vector<Camp> camps = camps_of(policy, *wants.job);
  std::erase_if(camps, [&](Camp camp) { return policy.rules[camp.rule].apart_on_cards; });
  std::multimap<std::pair<double, std::int64_t>, std::pair<Stock*, Lodgers>> offers;
  for (Stock& stock : stocks_) {
    const OverflowGroup& group = *stock.group;
    const bool reaches = wants.cluster.empty() || wants.cluster == group.node.cluster;
    if (const Lodgers lodgers{wants.job->key,
                              reaches ? tasks_per_rental(policy, group, *wants.job) : 0, camps};
        lodgers.per_node > 0) {
      const std::int64_t nodes = stock.nodes_needed(lodgers, tasks);
      offers.insert({{group.price * static_cast<double>(nodes), nodes}, {&stock, lodgers}});
    }
  }
  for (const auto& [cost, offer] : offers) {
    if (serve_from(*offer.first, wants, offer.second, tasks)) {
      break;
    }
  }
  for (Stock& stock : stocks_) {
    stock.open_up(wants.job->key);
  }
}

bool Provisioner::serve_from(Stock& stock, const Wants& wants, const Lodgers& lodgers,
                             std::int64_t& tasks) {
  const OverflowGroup& group = *stock.group;
  const JobSpec& job = *wants.job;
  const Duration term = std::min<Duration>(
      group.startup + job.duration.value_or(usual_term) + extension, Rentals::budget_period);
  const bool in_time =
      !stock.paused && wants.drop.value_or(EngineTime::max()) > context_.now.engine + group.startup;
  const std::int64_t needed = in_time ? stock.nodes_needed(lodgers, tasks) : 0;
  std::int64_t allowed = std::min(needed, std::max<std::int64_t>(group.max_nodes - stock.nodes, 0));
  if (allowed < needed) {
    stock.shortage = fmt::format("overflow group {} has too few of its {} left for {}", group.name,
                                 count_of(group.max_nodes, "node"), to_text(job.key));
  }
  if (const double each = group.price * in_hours(term);
      group.budget && stock.spent + (each * static_cast<double>(allowed)) > *group.budget &&
      allowed > 0) {
    allowed = each > 0 ? std::max<std::int64_t>(
                             static_cast<std::int64_t>((*group.budget - stock.spent) / each), 0)
                       : allowed;
    stock.shortage = fmt::format(
        "overflow group {} has committed {:.2f} of its budget of {:.2f}, and a node for {} takes "
        "{:.2f}",
        group.name, stock.spent, *group.budget, to_text(job.key), each);
  }
  if (stock.takes(lodgers) + (allowed * lodgers.per_node) < wants.together) {
    return false;
  }
  for (; allowed > 0; --allowed) {
    request(stock, wants, term);
  }
  tasks = stock.promise(lodgers, tasks);
  return tasks == 0 || job.min_tasks > 1;
}

void Provisioner::request(Stock& stock, const Wants& wants, Duration term) {
  const OverflowGroup& group = *stock.group;
  const WallTime now = context_.now.wall;
  const JobSpec& job = *wants.job;
  const Rental rental{
      .request = fmt::format("{}-{}", group.name, recorder_.ledger().rentals().requests() + 1),
      .group = group.name,
      .since = now,
      .until = now + term,
      .price = group.price};
  NodeTemplate wanted = group.node;
  wanted.labels[request_label] = rental.request;
  WallTime start = last_start_of(job).value_or(WallTime::max());
  start = wants.drop ? std::min(start, now + (*wants.drop - context_.now.engine)) : start;
  record(NodeRequested{
      rental, std::move(wanted), job.key,
      fmt::format("{} has to start by {}, and has no place", to_text(job.key), to_text(start))});
  ++stock.nodes;
  stock.spent += group.price * in_hours(term);
  stock.room.try_emplace(rental.request);
}

void Provisioner::tend(const Rentals::Entry& entry) {
  const auto found = std::ranges::find(stocks_, entry.rental.group,
                                       [](const Stock& stock) { return stock.group->name; });
  Stock* stock = found != stocks_.end() ? &*found : nullptr;
  const Duration patience =
      2 * (stock != nullptr ? stock->group->startup : OverflowGroup{}.startup);
  const Duration passed = context_.now.engine - entry.changed;
  Rental rental = entry.rental;
  switch (rental.phase) {
    case RentalPhase::requested:
      if (passed >= patience || context_.now.wall >= rental.until) {
        give_back(rental, fmt::format("no node has registered within {}",
                                      to_text(std::chrono::floor<std::chrono::seconds>(passed))));
      }
      break;
    case RentalPhase::running:
      tend_running(entry, stock);
      break;
    case RentalPhase::draining:
      if (entry.tasks == 0 || context_.now.wall + usual_pause > rental.until) {
        give_back(rental, "its budget is spent");
      }
      break;
    case RentalPhase::unwanted:
      give_back(rental, "its request had ended when it registered");
      break;
    case RentalPhase::returned:
      if (passed >= std::max<Duration>(patience, extension)) {
        give_back(rental, "it was given back, and is still registered");
      }
      break;
    case RentalPhase::gone:
      rental.phase = RentalPhase::ended;
      rental.until = std::min(rental.until, context_.now.wall);
      record(RentalSet{rental});
      break;
    case RentalPhase::ended:
      break;
  }
}

/// `stock` is null for a group that the configuration no longer has.
void Provisioner::tend_running(const Rentals::Entry& entry, Stock* stock) {
  Rental rental = entry.rental;
  const Stock::Room* room = stock != nullptr ? lookup(stock->room, rental.request) : nullptr;
  const bool awaited = room != nullptr && room->left < 1;
  const Duration idle = stock != nullptr ? stock->group->idle : Duration{};
  if (entry.tasks == 0 && !awaited && context_.now.engine >= entry.changed + idle) {
    give_back(rental, fmt::format("it has been idle for {}", to_text(idle)));
    return;
  }
  if (context_.now.wall + notice < rental.until) {
    return;
  }
  const WallTime until = std::max(rental.until, context_.now.wall) + extension;
  const double more = rental.price * in_hours(until - rental.until);
  if (stock != nullptr &&
      stock->spent + more <= stock->group->budget.value_or(stock->spent + more)) {
    stock->spent += more;
    rental.until = until;
  } else {
    rental.phase = RentalPhase::draining;
    record(CordonSet{rental.node}, recorder_.ledger().find_node(rental.node)->cluster);
  }
  record(RentalSet{rental});
}

void Provisioner::give_back(Rental rental, std::string why) {
  const NodeSpec* node =
      rental.phase == RentalPhase::requested ? nullptr : recorder_.ledger().find_node(rental.node);
  if (rental.phase == RentalPhase::running || rental.phase == RentalPhase::unwanted) {
    record(CordonSet{rental.node}, node->cluster);
  }
  rental.until = std::min(rental.until, context_.now.wall);
  rental.phase = node != nullptr ? RentalPhase::returned : RentalPhase::ended;
  record(RentalSet{std::move(rental), std::move(why)});
}

void Provisioner::record(Change change, std::string cluster) {
  recorder_.record({.cluster = std::move(cluster), .change = std::move(change)},
                   Recorder::Author::fleet);
}

}  // namespace weir
