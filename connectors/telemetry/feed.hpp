// The messages of one source of telemetry, wherever they come from.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "codec/config.hpp"
#include "runtime/ports.hpp"
#include "telemetry/locate.hpp"

namespace weir::telemetry {

struct Message {
  Record record;     // With a fault where there is nothing to read.
  std::string node;  // As configured for a scraped address.

  /// It refers to the message.
  [[nodiscard]] Envelope envelope(WallTime now) const {
    const bool scraped = record.origin.partition == Origin::scraped;
    return {record.timestamp.value_or(now), node,
            scraped ? record.origin.topic : std::string_view{}, record.key};
  }
};

class Feed : public Port {
 public:
  /// With `wait`, it blocks for a fraction of a second at most. Throws Interrupted.
  virtual std::optional<Message> next(bool wait) = 0;
  /// Whether all that was there at the start has been handed out.
  [[nodiscard]] virtual bool caught_up() const { return true; }
};

/// Begins with the records of the last `look_back`. It creates nothing and joins no group.
std::unique_ptr<Feed> open_topic(const KafkaConfig& kafka, const std::string& topic,
                                 Duration look_back, std::stop_token stop);
/// The targets' turns are spread over the source's interval.
std::unique_ptr<Feed> open_scraper(const TelemetrySource& source);
/// Scrapes each target twice, so far apart, with the time limit that the source has.
std::unique_ptr<Feed> open_trial_scraper(const TelemetrySource& source, Duration apart);

}  // namespace weir::telemetry
