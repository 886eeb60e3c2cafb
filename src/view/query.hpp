// One question to a board: its parameters, and how much of the shard its asker may see.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/model/pool.hpp"

namespace weir::view {

/// A parameter cannot be used.
class BadQuery : public std::runtime_error {
 public:
  BadQuery(std::string parameter, const std::string& cause)
      : std::runtime_error{cause}, parameter_{std::move(parameter)} {}

  [[nodiscard]] const std::string& parameter() const { return parameter_; }

 private:
  std::string parameter_;
};

/// There is no such thing, or none that the asker may see.
class NotFound : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What reads a parameter throws BadQuery.
struct Query {
  std::string name;  // From the path, where it has one.
  std::map<std::string, std::string> parameters;
  std::string scope;  // Jobs outside this pool are hidden. Empty for none.

  [[nodiscard]] std::optional<std::string> text(const std::string& key) const;
  [[nodiscard]] std::optional<std::int64_t> number(const std::string& key, std::int64_t least,
                                                   std::int64_t most) const;
  /// The index among `names`, in any letter case.
  [[nodiscard]] std::optional<std::size_t> choice(const std::string& key,
                                                  std::span<const std::string_view> names) const;
  /// The parameter `pool`, or "" without it.
  [[nodiscard]] std::string pool() const;

  [[nodiscard]] bool sees(std::string_view pool) const { return pool_within(pool, scope); }
};

/// The parameter `search`: a part of a name, in any letter case.
class Search {
 public:
  explicit Search(const Query& query) : part_{query.text("search").value_or("")} {}
  [[nodiscard]] bool finds(const std::string& name) const;

 private:
  std::string part_;
};

}  // namespace weir::view
