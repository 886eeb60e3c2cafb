// A part of a parsed pod, with the ways of `object.hpp`. Pods are most of what a cluster sends, and
// simdjson reads them ten times as fast.
#pragma once

#include <simdjson.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weir::kubernetes {

/// It may be absent, and is valid until its parser is used again.
class Element {
 public:
  Element() = default;
  explicit Element(simdjson::dom::element value) : value_(value) {}

  [[nodiscard]] Element operator[](std::string_view key) const {
    simdjson::dom::element found;
    return value_ && value_->at_key(key).get(found) == simdjson::SUCCESS ? Element{found}
                                                                         : Element{};
  }
  explicit operator bool() const { return value_ && !value_->is_null(); }

  // Each is empty, 0 or false for a value of another type.
  [[nodiscard]] std::string text() const {
    return std::string{as<std::string_view>().value_or("")};
  }
  [[nodiscard]] std::int64_t number() const { return as<std::int64_t>().value_or(0); }
  [[nodiscard]] bool is_true() const { return as<bool>().value_or(false); }

  [[nodiscard]] std::vector<Element> items() const {
    std::vector<Element> items;
    if (const auto list = as<simdjson::dom::array>()) {
      for (const simdjson::dom::element item : *list) {
        items.emplace_back(item);
      }
    }
    return items;
  }

  /// The first item that has this text under the key.
  [[nodiscard]] Element item_with(std::string_view key, std::string_view text) const {
    for (const Element item : items()) {
      if (item[key].as<std::string_view>() == text) {
        return item;
      }
    }
    return {};
  }

  template <typename Visit>
  void each_member(Visit visit) const {
    if (const auto map = as<simdjson::dom::object>()) {
      for (const auto [key, value] : *map) {
        visit(std::string{key}, Element{value});
      }
    }
  }

  [[nodiscard]] std::string json() const { return value_ ? simdjson::minify(*value_) : "null"; }

 private:
  template <typename Value>
  [[nodiscard]] std::optional<Value> as() const {
    Value value{};
    return value_ && value_->get(value) == simdjson::SUCCESS ? std::optional{value} : std::nullopt;
  }

  std::optional<simdjson::dom::element> value_;
};

}  // namespace weir::kubernetes
