#include "core/reconciliation/watch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/dump.hpp"
#include "core/model/lookup.hpp"

namespace weir {
namespace {

LivenessSet on_report(const std::string& node, Liveness before) {
  if (before == Liveness::suspect) {
    return {node, Liveness::alive, fmt::format("node {} reports again, and takes work", node)};
  }
  return {
      node, Liveness::returning,
      fmt::format("node {} reports again; it takes work once none of its old tasks runs", node)};
}

/// A returning node has no bookings to keep, and must not get round its clearing as a suspect.
LivenessSet on_silence(const std::string& node, Liveness before, Duration silence) {
  const bool alive = before == Liveness::alive;
  return {node, alive ? Liveness::suspect : Liveness::lost,
          fmt::format("node {} has sent no report for {}; {}", node, to_text(silence),
                      alive ? "it keeps its tasks and takes no new ones" : "it is lost again")};
}

}  // namespace

void Watch::enter(const Tick& tick) {
  attention_.advance(tick);
  woken_.clear();
}

void Watch::hear(const std::string& node) {
  const Liveness liveness = entry_of(node).liveness;
  put(node, Entry{now(), liveness});
  if (liveness == Liveness::suspect || liveness == Liveness::lost) {
    woken_.insert(node);
  }
}

void Watch::apply(const Effect& effect) {
  if (const auto* set = std::get_if<LivenessSet>(&effect.change)) {
    put(set->node, Entry{entry_of(set->node).heard, set->liveness});
    woken_.erase(set->node);
  } else if (const auto* removed = std::get_if<NodeRemoved>(&effect.change)) {
    put(removed->name, std::nullopt);
  } else if (const auto* hold = std::get_if<HoldSet>(&effect.change)) {
    holding_ = hold->holding;
    hold_ended_ = holding_ ? hold_ended_ : now();
  }
}

/// Every suspect is counted before the hold is judged, and the hold before any node is lost.
std::optional<Change> Watch::next_change(const ReconciliationPolicy& policy) const {
  if (!woken_.empty()) {
    return on_report(*woken_.begin(), entry_of(*woken_.begin()).liveness);
  }
  if (next_suspicion(policy) <= now()) {
    const std::string& node = speaking_.begin()->second;
    return on_silence(node, entry_of(node).liveness, policy.suspect_after);
  }
  if (auto hold = hold_change(policy)) {
    return *std::move(hold);
  }
  if (next_loss(policy) <= now()) {
    const std::string& node = suspects_.begin()->second;
    return LivenessSet{
        node, Liveness::lost,
        fmt::format("node {} has sent no report for {}; its tasks wait for another place", node,
                    to_text(policy.lost_after))};
  }
  return std::nullopt;
}

/// Lost nodes count on neither side, so dead hardware that nobody removes never adds up to a hold.
std::optional<HoldSet> Watch::hold_change(const ReconciliationPolicy& policy) const {
  const std::int64_t silent = std::ssize(suspects_);
  const std::int64_t all = silent + std::ssize(speaking_);
  const bool many = silent >= policy.hold_nodes &&
                    static_cast<double>(silent) / static_cast<double>(all) > policy.hold_fraction;
  if (many == holding_) {
    return std::nullopt;
  }
  std::string message = fmt::format("{} of {} reporting nodes are silent", silent, all);
  if (many) {
    message +=
        ", so none is declared lost; check the network and the agents, and send `node_removed` "
        "for nodes that are really gone";
  } else if (silent > 0) {
    message += fmt::format("; they have {} more to report", to_text(policy.lost_after));
  }
  return HoldSet{many, std::move(message)};
}

EngineTime Watch::next_suspicion(const ReconciliationPolicy& policy) const {
  if (speaking_.empty()) {
    return EngineTime::max();
  }
  return std::max(speaking_.begin()->first, attention_.resumed()) + policy.suspect_after;
}

EngineTime Watch::next_loss(const ReconciliationPolicy& policy) const {
  if (suspects_.empty() || holding_) {
    return EngineTime::max();
  }
  return std::max({suspects_.begin()->first, attention_.resumed(), hold_ended_}) +
         policy.lost_after;
}

void Watch::add_wakeup(const ReconciliationPolicy& policy, Wakeup& wakeup) const {
  if (const EngineTime due = std::min(next_suspicion(policy), next_loss(policy));
      due != EngineTime::max()) {
    attention_.wake_at(due, wakeup);
  }
}

void Watch::put(const std::string& node, std::optional<Entry> entry) {
  if (const auto old = nodes_.extract(node)) {
    if (Line* line = line_of(old.mapped().liveness)) {
      line->erase({old.mapped().heard, node});
    }
  }
  if (entry) {
    nodes_.emplace(node, *entry);
    if (Line* line = line_of(entry->liveness)) {
      line->emplace(entry->heard, node);
    }
  }
}

void Watch::reindex() {
  for (const auto& [node, entry] : nodes_) {
    if (Line* line = line_of(entry.liveness)) {
      line->emplace(entry.heard, node);
    }
  }
}

Watch::Line* Watch::line_of(Liveness liveness) {
  if (liveness == Liveness::lost) {
    return nullptr;
  }
  return liveness == Liveness::suspect ? &suspects_ : &speaking_;
}

Watch::Entry Watch::entry_of(const std::string& node) const {
  const Entry* entry = lookup(nodes_, node);
  return entry != nullptr ? *entry : Entry{now()};
}

std::string Watch::describe() const {
  std::string text = holding_ ? "holding\n" : "";
  for (const std::string& node : sorted_keys(nodes_)) {
    text += fmt::format("reporting {} {}\n", dump(node), to_text(nodes_.at(node).liveness));
  }
  return text;
}

}  // namespace weir
