#include "debug/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "core/model/limits.hpp"
#include "core/model/overloaded.hpp"

namespace weir::debug {

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string place_text(const Placement& placement) {
  std::vector<std::string> cards;
  for (const CardGrant& card : placement.cards) {
    const bool part = card.share && card.share < whole_card;
    cards.push_back(part ? fmt::format("{} of {}", to_text(card.share), card.name) : card.name);
  }
  return cards.empty() ? placement.node
                       : fmt::format("{} ({})", placement.node, fmt::join(cards, ", "));
}

std::string demand_text(const Demand& demand) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view name, auto amount) {
    if (amount) {
      parts.push_back(fmt::format("{} {}", name, to_text(amount)));
    }
  };
  const Resources& resources = demand.resources;
  for (const CardKind kind : accelerator_kinds) {
    add(to_text(kind), resources.of(kind));
  }
  add("gpu_memory", resources.gpu_memory);
  add("queues", whole_card * resources.queues);
  add("cpu", resources.host.cpu);
  add("memory", resources.host.memory);
  for (const auto& [name, amount] : resources.host.named) {
    add(name, amount);
  }
  add("bandwidth", resources.bandwidth);
  add("spare bandwidth", demand.burst_room);
  if (demand.max_delay) {
    parts.push_back("max_delay " + to_text(*demand.max_delay));
  }
  if (demand.max_loss) {
    parts.push_back("max_loss " + percent_text(*demand.max_loss));
  }
  if (!demand.models.empty()) {
    parts.push_back(fmt::format("model {}", fmt::join(demand.models, " or ")));
  }
  for (const auto& [key, value] : demand.selector) {
    parts.push_back(fmt::format("label {}={}", key, value));
  }
  for (const LabelExpression& test : demand.match) {
    parts.push_back(fmt::format("label {} {}{}{}", test.key, to_text(test.test),
                                test.values.empty() ? "" : " ", fmt::join(test.values, " or ")));
  }
  if (!demand.any_of.empty()) {
    parts.push_back(fmt::format("one of {} sets of labels", demand.any_of.size()));
  }
  for (const auto& [kind, tag] : demand.card_tags) {
    parts.push_back(fmt::format("{} tagged {}", to_text(kind), tag));
  }
  if (demand.same_numa) {
    parts.emplace_back("one NUMA node");
  }
  return parts.empty() ? "nothing" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string decision_text(const Decision& decision) {
  return std::visit(
      Overloaded{
          [](const Place& place) {
            return fmt::format("place task {}, attempt {}, on {}", place.attempt.task,
                               place.attempt.attempt, place_text(place.placement));
          },
          [](const Release& release) {
            return fmt::format("release task {}, attempt {}, from {}: {}", release.attempt.task,
                               release.attempt.attempt, release.node, to_text(release.cause));
          },
          [](const Migrate& migrate) {
            const Move& move = *migrate.move;
            return fmt::format("migrate task {} from {} to {}: {}", move.source.task,
                               place_text(move.from), place_text(move.to), to_text(migrate.step));
          },
          [](const Status& status) { return "status " + status_text(status.status); },
          [](const Reject&) { return std::string{"reject"}; },
          [](const Notice& notice) {
            return fmt::format("notice {}{}{}", to_text(notice.kind),
                               notice.node.empty() ? "" : ": ", notice.node);
          },
          [](const Pong&) { return std::string{"pong"}; },
          [](const Throttle& throttle) {
            return fmt::format("throttle task {}, attempt {}, on {} to {}%", throttle.attempt.task,
                               throttle.attempt.attempt, throttle.node, throttle.percent);
          },
          [](const Provision& provision) {
            return fmt::format("provision {}: {} {}", provision.request,
                               provision.wanted ? "add" : "remove",
                               provision.node.empty() ? "a node" : provision.node);
          },
      },
      decision.payload);
}

std::string status_text(const JobStatus& status) {
  return status.reason == Reason::none
             ? std::string{to_text(status.state)}
             : fmt::format("{} ({})", to_text(status.state), to_text(status.reason));
}

std::string message_of(const Decision& decision) {
  return std::visit(Overloaded{
                        [](const Status& status) { return status.status.message; },
                        [](const Pong& pong) { return pong.text; },
                        [](const auto& other) { return other.message; },
                    },
                    decision.payload);
}

void Page::line(std::string_view text) {
  lines_.push_back(printable(text, limits::text_bytes));
}

void Page::heading(std::string_view text) {
  lines_.emplace_back();
  if (!text.empty()) {
    line(text);
  }
}

void Page::table(std::string_view title, Rows rows, std::string_view sides) {
  if (rows.size() < 2) {
    return;
  }
  for (auto& row : rows) {
    for (std::string& cell : row) {
      cell = printable(cell, limits::text_bytes);
    }
  }
  heading(title);
  std::ranges::move(aligned(rows, sides), std::back_inserter(lines_));
}

std::string Page::text() const {
  return fmt::format("{}", fmt::join(lines_, "\n"));
}

}  // namespace weir::debug
