// Finds the link, card or host that a point is about.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "codec/telemetry_settings.hpp"
#include "core/model/effect.hpp"
#include "telemetry/atlas.hpp"
#include "telemetry/point.hpp"
#include "telemetry/tally.hpp"

namespace weir::telemetry {

/// What a message's carrier knows of it.
struct Envelope {
  WallTime time;             // For points that have none.
  std::string_view node;     // As configured for a scraped address.
  std::string_view address;  // That was scraped.
  std::string_view key;      // Of a record.
};

struct Subject {
  std::string node;  // Empty for a shared link.
  Part part = Part::node;
  std::string name;

  auto operator<=>(const Subject&) const = default;
};

struct Whereabouts {
  Subject subject;
  /// Tells apart the series that add up to one reading: processors, or the ports of one link.
  std::string member;
  BitsPerSecond rate;  // Of a link; zero where that is unknown.
};

struct Astray {
  Fate fate = Fate::no_host;
  std::string example;
};

/// With no atlas, whatever the labels name is taken to exist.
std::variant<Whereabouts, Astray> locate(const Point& point, const MetricRule& rule,
                                         const Envelope& envelope, const TelemetrySource& source,
                                         const Atlas* atlas);

}  // namespace weir::telemetry
