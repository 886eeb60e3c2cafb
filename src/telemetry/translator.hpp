// Turns the messages of one source into samples. It does no I/O and reads no clock.
#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "telemetry/dossier.hpp"
#include "telemetry/vocabulary.hpp"

namespace weir::telemetry {

inline constexpr std::size_t series_per_source = 2'000'000;
inline constexpr std::size_t series_per_subject = 8'192;

class Translator {
 public:
  /// `began` is when this process took the shard over. The tally keeps so many examples of a fate.
  Translator(TelemetrySource source, WallTime began, std::size_t examples);
  Translator(const Translator&) = delete;
  Translator& operator=(const Translator&) = delete;

  /// The slow half, which needs no atlas. `place` names the message in a fault.
  Parsed read(std::string_view bytes, std::string_view place);
  void take(const Parsed& parsed, const Envelope& envelope, const Atlas* atlas, WallTime now);
  /// Every `review_interval`: looks for cards that have fallen silent, and forgets old series.
  void review(WallTime now);
  /// One for each node and time since the last call, oldest first.
  std::vector<Event> samples();

  Tally& tally() { return tally_; }

 private:
  void take(const Point& point, const Envelope& envelope, const Atlas* atlas, WallTime now);
  void report(const Subject& subject, Dossier& dossier);
  Sample& sample_for(const Subject& subject, WallTime time);

  TelemetrySource source_;
  Vocabulary vocabulary_;
  WallTime began_;
  Tally tally_;
  std::map<Subject, Dossier> dossiers_;
  std::size_t series_ = 0;
  std::set<Subject> unsent_;
  std::map<std::pair<WallTime, std::string>, std::vector<Sample>> samples_;
};

}  // namespace weir::telemetry
