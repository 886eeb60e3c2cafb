// What a node's reports have shown of one attempt, for its job to act on.
#pragma once

#include <cstdint>
#include <string>

#include "core/model/job.hpp"

namespace weir {

struct Finding {
  enum class Kind : std::uint8_t {
    started,   // It is listed, though its `place` is not acked.
    vanished,  // It ran, and is no longer listed.
    ended      // It is listed as having ended.
  };

  JobKey job;
  AttemptId attempt;
  std::string node;
  Kind kind = Kind::started;
  std::string error;  // Of one that has ended.
};

}  // namespace weir
