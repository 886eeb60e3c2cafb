// Compares parts of the model member by member, through pointers. It names no member, so one that
// is added to the model and forgotten in a codec still counts.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <tuple>
#include <variant>
#include <vector>

namespace weir {

struct AnyMember {
  template <typename Member>
  operator Member() const;  // NOLINT(google-explicit-constructor)
};

template <typename Struct, typename... Members>
constexpr std::size_t member_count() {
  if constexpr (requires { Struct{Members{}..., AnyMember{}}; }) {
    return member_count<Struct, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

template <typename Struct>
auto members_of(const Struct& value) {
  constexpr std::size_t count = member_count<Struct>();
  if constexpr (count == 0) {
    return std::tuple{};
  } else if constexpr (count == 1) {
    const auto& [a] = value;
    return std::tie(a);
  } else if constexpr (count == 2) {
    const auto& [a, b] = value;
    return std::tie(a, b);
  } else if constexpr (count == 3) {
    const auto& [a, b, c] = value;
    return std::tie(a, b, c);
  } else if constexpr (count == 4) {
    const auto& [a, b, c, d] = value;
    return std::tie(a, b, c, d);
  } else if constexpr (count == 5) {
    const auto& [a, b, c, d, e] = value;
    return std::tie(a, b, c, d, e);
  } else if constexpr (count == 6) {
    const auto& [a, b, c, d, e, f] = value;
    return std::tie(a, b, c, d, e, f);
  } else if constexpr (count == 7) {
    const auto& [a, b, c, d, e, f, g] = value;
    return std::tie(a, b, c, d, e, f, g);
  } else {
    const auto& [a, b, c, d, e, f, g, h] = value;
    return std::tie(a, b, c, d, e, f, g, h);
  }
}

template <typename Value, template <typename...> typename Template>
inline constexpr bool is_a = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <typename Value>
bool same(const Value& left, const Value& right) {
  if constexpr (is_a<Value, std::shared_ptr>) {
    return left && right ? same(*left, *right) : left == right;
  } else if constexpr (is_a<Value, std::vector>) {
    return std::ranges::equal(left, right, same<typename Value::value_type>);
  } else if constexpr (is_a<Value, std::variant>) {
    const auto same_in_right = [&]<typename Held>(const Held& held) {
      return same(held, std::get<Held>(right));
    };
    return left.index() == right.index() && std::visit(same_in_right, left);
  } else if constexpr (std::equality_comparable<Value>) {
    return left == right;
  } else {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      return (same(std::get<Index>(members_of(left)), std::get<Index>(members_of(right))) && ...);
    }(std::make_index_sequence<member_count<Value>()>{});
  }
}

}  // namespace weir
