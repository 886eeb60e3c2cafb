// A node's taints and a submit's constraints, from and to their messages.
#pragma once

#include <vector>

#include "codec/field.hpp"
#include "core/model/job.hpp"
#include "weir/v1/events.pb.h"

namespace weir {

// `field` is that of the whole node or submit. These throw BadField.
std::vector<Taint> read_taints(const v1::Node& in, const Field& field);
/// Its tests of labels, its tolerations and its tags of cards.
void read_constraints(const v1::Submit& in, const Field& field, Demand& demand);
Layout read_layout(const v1::Submit& in, const Field& field);

void write_taints(const std::vector<Taint>& taints, v1::Node& out);
/// Those, and its layout.
void write_constraints(const JobSpec& job, v1::Submit& out);

}  // namespace weir
