// Ties a job to its pods. It is the job's `spec`, so the journal holds all that a restart needs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/model/job.hpp"

namespace weir::kubernetes {

struct Ticket {
  enum class Role : std::uint8_t {
    own,
    foreign,
    stand_in  // It makes room for another scheduler's pod in a lent cluster, and is never bound.
  };

  Role role = Role::own;
  std::vector<std::string> pods;  // The uid for each task.
  std::string shape;              // As in Translation.
  std::string presence;           // As in Pod.
  std::string controller;
  // Of the last migration for which a replacement was found.
  std::string move;
  std::string leaving;  // The pod that it replaced.
};

std::string to_text(const Ticket& ticket);
/// None for a job that the connector of this cluster has not made.
std::optional<Ticket> ticket_of(const JobSpec& job, const std::string& cluster);

}  // namespace weir::kubernetes
