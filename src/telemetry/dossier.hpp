// The series about one link, card or host, and the readings that they add up to.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "core/model/event.hpp"
#include "telemetry/locate.hpp"
#include "telemetry/series.hpp"

namespace weir::telemetry {

inline constexpr Duration review_interval = std::chrono::seconds{10};

class Dossier {
 public:
  /// With the metric's name, whose rule must outlive it, and the member.
  using Key = std::tuple<Signal, std::string_view, std::string>;

  struct Entry {
    Series series;
    bool unsent = false;
    // Of a card's code or flag.
    std::optional<int> code;
    bool faulty = false;
  };

  static Key key_of(const MetricRule& rule, std::string member) {
    return {rule.signal, rule.name, std::move(member)};
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] const Entry* find(const Key& key) const;
  /// Of the newest value.
  [[nodiscard]] WallTime at() const { return at_; }

  Fate take(const Key& key, const Point& point, WallTime at, const MetricRule& rule,
            BitsPerSecond rate);
  /// Judges the code or flag that was just taken. With `old`, a first one says nothing.
  Fate judge(const Key& key, const std::set<int>& fatal_xids, bool old);

  /// Adds the readings that new values have given since the last call.
  void report(const Subject& subject, Sample& sample);
  /// Of a card, every `review_interval`: what its silence says, once.
  std::optional<CardSample> review(const Subject& subject);
  void forget_before(WallTime time);

 private:
  using Signals = std::initializer_list<Signal>;

  template <typename Visit>
  void each_living(Signal signal, Visit visit) const;
  [[nodiscard]] bool fresh(Signals signals) const;
  /// Whether no series of theirs lacks a level: a part must not pass for the whole.
  [[nodiscard]] bool whole(Signals signals) const;
  /// Members add up. Metrics that say the same under other names do not.
  [[nodiscard]] std::optional<double> sum(Signal signal) const;
  [[nodiscard]] std::optional<double> most(Signal signal) const;

  [[nodiscard]] LinkSample link_sample(const std::string& name) const;
  [[nodiscard]] std::optional<double> link_loss() const;
  [[nodiscard]] std::optional<bool> link_health() const;
  [[nodiscard]] bool has_fault() const;
  void report_host(Sample& sample) const;

  std::map<Key, Entry> entries_;
  WallTime at_;
  BitsPerSecond rate_;
  bool health_unsent_ = false;
  // Of a card. Silence goes by arrivals, since values may come late or from a slow clock.
  WallTime utilized_at_;
  int silent_reviews_ = 0;
};

}  // namespace weir::telemetry
