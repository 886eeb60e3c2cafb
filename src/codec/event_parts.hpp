// Reads the parts that several kinds of event have in common. All of these throw BadField.
#pragma once

#include <google/protobuf/map.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "codec/field.hpp"
#include "core/model/job.hpp"
#include "core/model/limits.hpp"

namespace weir {

using TextMap = google::protobuf::Map<std::string, std::string>;

inline std::map<std::string, std::string> sorted(const TextMap& map) {
  return {map.begin(), map.end()};
}

/// For a list whose order means nothing, so that a repeat in another order is no update.
template <typename Item>
std::vector<Item> as_set(std::vector<Item> items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
  return items;
}

inline Labels read_labels(const TextMap& in, const Field& field,
                          std::size_t most = limits::entries_per_list) {
  check_entries(in.size(), most, field);
  Labels labels = sorted(in);
  for (const auto& [key, value] : labels) {
    required_name(key, field);
    optional_name(value, field.member(key));
  }
  return labels;
}

template <typename JobEvent>
JobKey read_key(const JobEvent& in, const Field& field) {
  return {required_name(in.job(), field.member("job")),
          optional_name(in.run(), field.member("run"))};
}

}  // namespace weir
