// Decisions in words, and the page on which the debugger prints them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "codec/text.hpp"
#include "core/model/decision.hpp"

namespace weir::debug {

/// "1 node", "2 nodes".
std::string counted(std::int64_t count, std::string_view noun);
/// "n1 (gpu0, 0.5 of gpu1)".
std::string place_text(const Placement& placement);
/// "gpu 1, bandwidth 10G, max_delay 5ms".
std::string demand_text(const Demand& demand);
/// "place task 0, attempt 1, on n1 (gpu0)". It leaves out the job and the message.
std::string decision_text(const Decision& decision);
/// "WAITING (NO_FIT)".
std::string status_text(const JobStatus& status);
std::string message_of(const Decision& decision);

/// Whatever is put on it is made printable.
class Page {
 public:
  void line(std::string_view text);
  /// After an empty line.
  void heading(std::string_view text);
  /// The first row is the header; with no other, nothing is added. `sides` is as for `aligned`.
  void table(std::string_view title, Rows rows, std::string_view sides);
  /// With no line break at its end.
  [[nodiscard]] std::string text() const;

 private:
  std::vector<std::string> lines_;
};

}  // namespace weir::debug
