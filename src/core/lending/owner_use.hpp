// What the owner of a lending node uses outside Weir, and whether it suffers.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>
#include "core/cluster/ledger.hpp"
#include "core/forecast/tracker.hpp"
#include "core/model/event.hpp"
#include "core/model/tick.hpp"

namespace weir {

/// It is what a sample shows beyond Weir's own bookings, unsmoothed. So a task that uses less than
/// it has booked hides as much of the owner's use, and it is pressure that then gives it away.
class OwnerUse {
 public:
  struct Measure {
    Tracker tracker{};
    EngineTime heard;  // On the metrics clock.
    WEIR_FIELDS(tracker, heard)
  };

  /// The owner's share of one card.
  struct CardUse {
    WallTime at;
    Milli latest;
    Milli peak;  // Of this minute.
    Milli peak_before;
    [[nodiscard]] Milli recent() const { return std::max(peak, peak_before); }
    WEIR_FIELDS(at, latest, peak, peak_before)
  };

  void observe(const ClusterLedger& ledger, const NodeAccount& node, const Sample& sample,
               WallTime at, const Context& context);
  /// For a booking that is about to end. Samples that were measured before still hold its use.
  void note_leaving(const Booking& booking, const Context& context);
  /// Forgets the cards and links that the node no longer has.
  void describe(const NodeSpec& node);

  /// By resource, in the units of Amounts.
  [[nodiscard]] const std::map<std::string, Measure, std::less<>>& measures() const {
    return measures_;
  }
  [[nodiscard]] CardUse card(const std::string& name) const;
  /// When any card last reported.
  [[nodiscard]] WallTime cards_heard() const;
  /// When the first of its measures turns stale or, with none, its pressure. On the metrics clock.
  [[nodiscard]] std::optional<EngineTime> expiry(const ChannelPolicy& policy) const;
  /// Why the owner suffers by its latest readings, unless they are stale; empty if it does not.
  [[nodiscard]] std::string complaint(const Lease& lease, const Context& context) const;
  /// Notes the time if it does.
  void judge(const Lease& lease, const Context& context);
  /// On the metrics clock.
  [[nodiscard]] std::optional<EngineTime> last_complaint() const { return last_complaint_; }

  WEIR_FIELDS(measures_, cards_, leavers_, pressures_, delays_, last_complaint_)

 private:
  struct Leaver {
    WallTime at;
    HostResources host;
    std::vector<CardGrant> cards;
    WEIR_FIELDS(at, host, cards)
  };
  struct Stall {
    WallTime at;
    EngineTime heard;
    double part = 0;
    WEIR_FIELDS(at, heard, part)
  };
  struct Delay {
    WallTime at;
    EngineTime heard;
    Duration latest{};
    double usual = 0;  // Microseconds.
    WEIR_FIELDS(at, heard, latest, usual)
  };
  struct Own;

  [[nodiscard]] Own own_use(const ClusterLedger& ledger, const NodeAccount& node, WallTime at,
                            const Context& context) const;
  void observe_cards(const NodeSpec& node, const Sample& sample, const Own& own, WallTime at,
                     const Context& context);
  void observe_suffering(const NodeSpec& node, const Sample& sample, WallTime at,
                         const Context& context);
  void measure(std::string_view resource, std::int64_t amount, WallTime at, const Context& context);

  std::map<std::string, Measure, std::less<>> measures_;
  std::map<std::string, CardUse> cards_;
  std::vector<Leaver> leavers_;
  std::map<std::string, Stall> pressures_;
  std::map<std::string, Delay> delays_;  // By link.
  std::optional<EngineTime> last_complaint_;
};

}  // namespace weir
