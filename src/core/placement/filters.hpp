// The interface behind which filters plug in, and the filters that always apply.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/model/policy.hpp"
#include "core/placement/node_view.hpp"
#include "core/placement/refusal.hpp"
#include "core/placement/request.hpp"

namespace weir {

/// A filter overrides the checks that concern it. Its answers are cached in the matrix, so they
/// may depend on nothing but the arguments. Where several obstacles apply, it returns the first.
class Filter {
 public:
  using Verdict = std::optional<Refusal>;

  virtual ~Filter() = default;

  [[nodiscard]] virtual Verdict check_node(const Request& /*request*/,
                                           const NodeView& /*node*/) const {
    return std::nullopt;
  }
  /// Called for each card of the kind that `ask` names.
  [[nodiscard]] virtual Verdict check_card(const Request& /*request*/, const CardAsk& /*ask*/,
                                           const CardView& /*card*/) const {
    return std::nullopt;
  }
  /// Called only for a task that uses the channel. `card_shared`: the path leads to a card that
  /// already has a tenant.
  [[nodiscard]] virtual Verdict check_path(const Request& /*request*/,
                                           const PathCondition& /*path*/,
                                           bool /*card_shared*/) const {
    return std::nullopt;
  }
};

std::vector<std::unique_ptr<const Filter>> make_filters(const Policy& policy);

}  // namespace weir
