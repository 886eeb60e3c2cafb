// Commands about task 0 of the job `j`, as an agent reads them.
#pragma once

#include <fmt/format.h>

#include "agent/roster.hpp"
#include "tests/codec/support.hpp"

namespace weir::agent {

inline constexpr std::string_view flow_spec = R"("spec":"{\"flow\":\"10.9.0.5\"}")";

inline PublishedDecision command(int tick, std::string_view payload, int epoch = 1) {
  return decode_decision(fmt::format(R"({{"id":"{}-0","epoch":{},{}}})", tick, epoch, payload),
                         Format::json);
}

inline std::string place(int attempt = 1, std::string_view more = flow_spec,
                         std::string_view node = "n1", std::string_view job = "j") {
  return fmt::format(R"("place":{{"job":"{}","attempt":{},"node":"{}",{}}})", job, attempt, node,
                     more);
}

inline std::string release(int attempt = 1) {
  return fmt::format(
      R"("release":{{"job":"j","attempt":{},"node":"n1","cause":"OF_A_LATER_VERSION","later":1}})",
      attempt);
}

inline std::string step(std::string_view name, int migration, std::string_view from = "n0",
                        std::string_view to = "n1", std::string_view spec = flow_spec) {
  return fmt::format(
      R"("migrate":{{"job":"j","attempt":1,"migration":"{}-0","step":"{}","from":{{"node":"{}"}},"to":{{"node":"{}"}},{}}})",
      migration, name, from, to, spec);
}

}  // namespace weir::agent
