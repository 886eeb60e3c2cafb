// The maps of the model as the sorted lists of policy.proto.
#pragma once

#include "core/model/overflow.hpp"
#include "weir/v1/policy.pb.h"

namespace weir {

template <typename Message>
using StoredList = google::protobuf::RepeatedPtrField<Message>;

template <typename Map>
void store_units(const Map& amounts, StoredList<v1::Pool::Amount>& out) {
  for (const auto& [resource, units] : amounts) {
    v1::Pool::Amount& added = *out.Add();
    added.set_resource(resource);
    added.set_units(static_cast<std::int64_t>(units));
  }
}

template <typename Map = Units>
Map load_units(const StoredList<v1::Pool::Amount>& in) {
  Map amounts;
  for (const v1::Pool::Amount& amount : in) {
    amounts.emplace(amount.resource(), amount.units());
  }
  return amounts;
}

template <typename Label>
void store_labels(const Labels& labels, StoredList<Label>& out) {
  for (const auto& [key, value] : labels) {
    Label& added = *out.Add();
    added.set_key(key);
    added.set_value(value);
  }
}

template <typename Label>
Labels load_labels(const StoredList<Label>& in) {
  Labels labels;
  for (const Label& label : in) {
    labels.emplace(label.key(), label.value());
  }
  return labels;
}

inline void store_template(const NodeTemplate& node, v1::NodeTemplate& out) {
  out.set_cluster(node.cluster);
  store_labels(node.labels, *out.mutable_labels());
  store_units(node.resources, *out.mutable_resources());
  out.set_model(node.model);
}

inline NodeTemplate load_template(const v1::NodeTemplate& in) {
  return {in.cluster(), load_labels(in.labels()), load_units(in.resources()), in.model()};
}

}  // namespace weir
