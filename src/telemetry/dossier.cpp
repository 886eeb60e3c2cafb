#include "telemetry/dossier.hpp"

#include <algorithm>
#include <cmath>

#include "core/channel/drops.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"

namespace weir::telemetry {
namespace {

/// Three of dcgm-exporter's turns.
constexpr Duration card_silence = std::chrono::seconds{90};

std::int64_t whole_amount(double value) {
  return std::llround(std::clamp(value, 0.0, static_cast<double>(limits::quantity)));
}

}  // namespace

template <typename Visit>
void Dossier::each_living(Signal signal, Visit visit) const {
  for (auto at = entries_.lower_bound({signal, {}, {}});
       at != entries_.end() && std::get<Signal>(at->first) == signal; ++at) {
    if (at->second.series.lives_at(at_)) {
      visit(std::get<std::string_view>(at->first), at->second);
    }
  }
}

const Dossier::Entry* Dossier::find(const Key& key) const {
  return lookup(entries_, key);
}

Fate Dossier::take(const Key& key, const Point& point, WallTime at, const MetricRule& rule,
                   BitsPerSecond rate) {
  rate_ = rate;
  // A link may be registered with less than its speed, and carry more than that.
  const double line_speed = std::max(rate.real() / 8, sum(Signal::speed).value_or(0));
  Entry& entry = entries_[key];
  const Fate fate = entry.series.take(point, at, rule, line_speed);
  at_ = std::max(at_, at);
  entry.unsent |= fate == Fate::understood;
  if (rule.signal == Signal::utilization && fate == Fate::understood) {
    utilized_at_ = at;
    silent_reviews_ = 0;
  }
  return fate;
}

/// Health is sent only when the gauge changes, so that an operator's word on a repaired card holds.
Fate Dossier::judge(const Key& key, const std::set<int>& fatal_xids, bool old) {
  Entry& entry = entries_.at(key);
  const auto code = static_cast<int>(entry.series.level().value_or(0));
  const bool is_xid = std::get<Signal>(key) == Signal::xid;
  const bool fatal = is_xid ? fatal_xids.contains(code) : code != 0;
  const std::optional<int> before = std::exchange(entry.code, code);
  // A harmless code often follows a fatal one, and mends nothing.
  if (before == code || (!fatal && (code != 0 || !entry.faulty))) {
    return Fate::understood;
  }
  entry.faulty = fatal;
  if (is_xid && old && !before) {
    return Fate::old_fault;
  }
  health_unsent_ = true;
  return Fate::understood;
}

bool Dossier::fresh(Signals signals) const {
  bool found = false;
  for (const Signal signal : signals) {
    each_living(signal, [&](std::string_view, const Entry& entry) { found |= entry.unsent; });
  }
  return found;
}

bool Dossier::whole(Signals signals) const {
  bool all = true;
  for (const Signal signal : signals) {
    each_living(signal, [&](std::string_view, const Entry& entry) {
      all &= entry.series.level().has_value();
    });
  }
  return all;
}

std::optional<double> Dossier::sum(Signal signal) const {
  std::optional<double> best;
  std::string_view metric;
  double total = 0;
  each_living(signal, [&](std::string_view name, const Entry& entry) {
    if (const std::optional<double> level = entry.series.level()) {
      total = (std::exchange(metric, name) == name ? total : 0) + *level;
      best = std::max(best.value_or(0), total);
    }
  });
  return best;
}

std::optional<double> Dossier::most(Signal signal) const {
  std::optional<double> best;
  each_living(signal, [&](std::string_view, const Entry& entry) {
    best = std::max(best, entry.series.level());
  });
  return best;
}

std::optional<double> Dossier::link_loss() const {
  using enum Signal;
  const Signals counts{rx_packets, tx_packets, queue_packets, rx_drops, tx_drops, queue_drops};
  if (!fresh({loss, rx_drops, tx_drops, queue_drops}) || !whole(counts)) {
    return std::nullopt;
  }
  const auto part = [&](Signal packets, Signal drops) -> std::optional<double> {
    const std::optional<double> passed = sum(packets);
    const std::optional<double> dropped = sum(drops);
    return passed && dropped ? std::optional{loss_of(*passed, *dropped)} : std::nullopt;
  };
  const bool receives = counts_receive_drops(sum(rx_bytes).value_or(0) * 8, rate_);
  return std::max({most(loss), part(tx_packets, tx_drops), part(queue_packets, queue_drops),
                   receives ? part(rx_packets, rx_drops) : std::nullopt});
}

/// One metric's first "down" may be from a device that has no such state, and another's "up" be on
/// its way.
std::optional<bool> Dossier::link_health() const {
  bool confirmed = false;
  each_living(Signal::up, [&](std::string_view metric, const Entry& entry) {
    confirmed |= entry.series.repeated() || metric != "node_network_up";
  });
  const std::optional<double> state = fresh({Signal::up}) ? most(Signal::up) : std::nullopt;
  return state && (*state > 0 || confirmed) ? std::optional{*state > 0} : std::nullopt;
}

LinkSample Dossier::link_sample(const std::string& name) const {
  using enum Signal;
  LinkSample link{.name = name, .loss = link_loss(), .healthy = link_health()};
  const Signals traffic{rx_bytes, tx_bytes, pcie_rx_bytes, pcie_tx_bytes};
  if (fresh(traffic) && whole(traffic)) {
    const auto busier =
        std::max({sum(rx_bytes), sum(tx_bytes), sum(pcie_rx_bytes), sum(pcie_tx_bytes)});
    link.used = BitsPerSecond{whole_amount(busier.value_or(0) * 8)};
  }
  if (const auto backlog = most(queue_bytes); backlog && fresh({queue_bytes})) {
    link.queue = Bytes{whole_amount(*backlog)};
  }
  if (const auto seconds = most(delay); seconds && fresh({delay})) {
    link.delay = std::chrono::round<Duration>(std::chrono::duration<double>{*seconds});
  }
  return link;
}

bool Dossier::has_fault() const {
  return std::ranges::any_of(entries_, [](const auto& entry) { return entry.second.faulty; });
}

void Dossier::report_host(Sample& sample) const {
  using enum Signal;
  std::optional<double> cores = fresh({cpu_used}) ? sum(cpu_used) : std::nullopt;
  if (fresh({cpu_idle}) && whole({cpu_idle, cpu_waiting})) {
    std::map<std::string_view, double> busy;  // By metric.
    each_living(cpu_idle, [&](std::string_view metric, const Entry& entry) {
      busy[metric] += 1 - entry.series.level().value_or(0);
    });
    cores = busy.begin()->second - sum(cpu_waiting).value_or(0);
  }
  if (cores) {
    sample.cpu_used = Milli{whole_amount(*cores * 1000)};
  }
  const std::optional<double> total = most(memory_total);
  const std::optional<double> available = most(memory_available);
  if (const auto used = most(memory_used); used && fresh({memory_used})) {
    sample.memory_used = Bytes{whole_amount(*used)};
  } else if (total && available && fresh({memory_total, memory_available})) {
    sample.memory_used = Bytes{whole_amount(*total - *available)};
  }
  const auto stalled = [&](Signal signal, std::optional<double>& part) {
    if (const auto level = most(signal); level && fresh({signal})) {
      part = std::min(*level, 1.0);
    }
  };
  stalled(cpu_pressure, sample.pressure.cpu);
  stalled(memory_pressure, sample.pressure.memory);
  stalled(io_pressure, sample.pressure.io);
}

void Dossier::report(const Subject& subject, Sample& sample) {
  if (subject.part == Part::node) {
    report_host(sample);
  } else if (subject.part == Part::link) {
    if (LinkSample link = link_sample(subject.name); link != LinkSample{subject.name}) {
      sample.links.push_back(std::move(link));
    }
  } else {
    // Either of the two signals may be stuck at 0, and a card is as busy as its busiest slice.
    CardSample card{subject.name,
                    fresh({Signal::utilization}) ? most(Signal::utilization) : std::nullopt};
    if (std::exchange(health_unsent_, false)) {
      card.healthy = !has_fault();
    }
    if (card != CardSample{subject.name}) {
      sample.cards.push_back(std::move(card));
    }
  }
  for (auto& [key, entry] : entries_) {
    entry.unsent = false;
  }
}

/// dcgm-exporter leaves out what it cannot read, and after a restart the code that it last had.
std::optional<CardSample> Dossier::review(const Subject& subject) {
  CardSample card{subject.name};
  if (++silent_reviews_ == card_silence / review_interval + 1) {
    card.utilization = 1;
  }
  for (auto& [key, entry] : entries_) {
    if (entry.faulty && utilized_at_ >= entry.series.at() + card_silence) {
      entry.faulty = false;
      entry.code.reset();
      card.healthy = !has_fault();
    }
  }
  return card != CardSample{subject.name} ? std::optional{card} : std::nullopt;
}

void Dossier::forget_before(WallTime time) {
  std::erase_if(entries_, [&](const auto& entry) {
    return entry.second.series.at() < time && !entry.second.faulty;
  });
}

}  // namespace weir::telemetry
