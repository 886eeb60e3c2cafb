// The path to a field of the input, and the checks that many fields share.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weir {

/// A value cannot be used. `what()` is the cause. It never leaves the codec.
class BadField : public std::runtime_error {
 public:
  BadField(std::string path, const std::string& cause)
      : std::runtime_error{cause}, path_{std::move(path)} {}

  /// "node.cards[2].path[0]"; empty where the whole record is at fault.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Costs nothing until something is refused. It refers to its parent and to its name, and must not
/// outlive either.
class Field {
 public:
  Field() = default;
  explicit Field(std::string_view name) : name_{name} {}

  [[nodiscard]] Field member(std::string_view name) const { return {this, name, std::nullopt}; }
  [[nodiscard]] Field item(std::string_view list, std::size_t index) const {
    return {this, list, index};
  }

  [[nodiscard]] std::string path() const;
  /// Throws BadField, as do the checks below.
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  Field(const Field* parent, std::string_view name, std::optional<std::size_t> index)
      : parent_{parent}, name_{name}, index_{index} {}

  const Field* parent_ = nullptr;
  std::string_view name_;
  std::optional<std::size_t> index_;
};

// Each returns the value that it has checked.
std::string required_name(std::string_view name, const Field& field);
std::string optional_name(std::string_view name, const Field& field);
/// Empty, "/" or such as "/ml/vision". A pool has only one spelling.
std::string pool_path(const std::string& path, const Field& field);

/// Finite, and from 0 to `most`.
double checked_number(double value, double most, const Field& field);
/// From 0 to 1.
double checked_fraction(double value, const Field& field);
int checked_integer(int value, int least, int most, const Field& field);
void check_entries(std::size_t count, std::size_t most, const Field& field);
void check_bytes(std::string_view text, std::size_t most, const Field& field);

/// The index of `text` among lower-case `choices`, whatever its own letter case.
std::size_t chosen(std::string_view text, std::span<const std::string_view> choices,
                   const Field& field);

/// Reads each item of the list `owner.list` by `read(item, its field)`.
template <typename Items, typename Read>
auto read_list(const Items& items, std::size_t most, const Field& owner, std::string_view list,
               Read read) {
  const auto count = static_cast<std::size_t>(items.size());
  check_entries(count, most, owner.member(list));
  std::vector<std::decay_t<decltype(read(*items.begin(), owner))>> result;
  result.reserve(count);
  for (const auto& item : items) {
    result.push_back(read(item, owner.item(list, result.size())));
  }
  return result;
}

/// The index of an item whose key an earlier item has too.
template <typename Items, typename KeyOf>
std::optional<std::size_t> find_repeat(const Items& items, KeyOf key_of) {
  // Most lists come in order.
  if (std::ranges::adjacent_find(items, std::ranges::greater_equal{}, key_of) == items.end()) {
    return std::nullopt;
  }
  using Keyed = std::pair<decltype(key_of(items.front())), std::size_t>;
  absl::InlinedVector<Keyed, 16> keyed;
  for (const auto& item : items) {
    keyed.emplace_back(key_of(item), keyed.size());
  }
  std::ranges::sort(keyed);
  const auto first = std::ranges::adjacent_find(keyed, {}, &Keyed::first);
  return first == keyed.end() ? std::nullopt : std::optional{std::next(first)->second};
}

[[noreturn]] void refuse_repeat(std::string_view name, const Field& field);

template <typename Items>
void check_unique_names(const Items& items, const Field& owner, std::string_view list) {
  const auto name_of = [](const auto& item) { return std::string_view{item.name}; };
  if (const std::optional<std::size_t> index = find_repeat(items, name_of)) {
    refuse_repeat(items[*index].name, owner.item(list, *index).member("name"));
  }
}

}  // namespace weir
