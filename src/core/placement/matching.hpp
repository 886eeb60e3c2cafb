// Whether a node is of the kind that a task asks for, whatever runs on it now.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/model/topology.hpp"
#include "core/placement/request.hpp"

namespace weir {

bool labels_pass(std::span<const LabelExpression> tests, const Labels& labels);
/// By the selector and the expressions.
bool labels_match(const Demand& demand, const Labels& labels);

/// The first taint with that effect which the demand does not tolerate, or null.
const Taint* untolerated(const Demand& demand, std::span<const Taint> taints, TaintEffect effect);

/// The first that keeps the task off the node, or null.
const Taint* barring_taint(const Demand& demand, std::span<const Taint> taints);

/// Whether the node has the labels, the kinds and models of card, and the named resources.
bool is_of_kind(const Demand& demand, const NodeSpec& node);

/// At most so many such tasks fit on the node when it is empty. Links are not counted.
std::int64_t most_tasks_on(const Demand& demand, const NodeSpec& node);

/// "tier NotIn (spare, test)".
std::string to_text(const LabelExpression& expression);
/// "maintenance=kernel:NoExecute".
std::string to_text(const Taint& taint);

/// Whether the card is of the kind, the model and the tag that are asked for.
bool suits(const Demand& demand, const CardAsk& ask, const CardSpec& card);

}  // namespace weir
