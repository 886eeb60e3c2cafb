#include "view/query.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <cstring>

#include "codec/field.hpp"
#include "codec/text.hpp"
#include "core/model/lookup.hpp"

namespace weir::view {

std::optional<std::string> Query::text(const std::string& key) const {
  const std::string* value = lookup(parameters, key);
  return value != nullptr ? std::optional{*value} : std::nullopt;
}

std::optional<std::int64_t> Query::number(const std::string& key, std::int64_t least,
                                          std::int64_t most) const {
  const std::optional<std::string> given = text(key);
  std::int64_t value = 0;
  if (given && (!absl::SimpleAtoi(*given, &value) || value < least || value > most)) {
    throw BadQuery{
        key, fmt::format("{} is not a whole number from {} to {}", in_quotes(*given), least, most)};
  }
  return given ? std::optional{value} : std::nullopt;
}

std::optional<std::size_t> Query::choice(const std::string& key,
                                         std::span<const std::string_view> names) const {
  const std::optional<std::string> given = text(key);
  if (!given) {
    return std::nullopt;
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (lower_case(names[index]) == lower_case(*given)) {
      return index;
    }
  }
  throw BadQuery{key,
                 fmt::format("{} is not one of {}", in_quotes(*given), fmt::join(names, ", "))};
}

std::string Query::pool() const {
  try {
    return pool_path(text("pool").value_or(""), {});
  } catch (const BadField& bad) {
    throw BadQuery{"pool", bad.what()};
  }
}

bool Search::finds(const std::string& name) const {
  return part_.empty() || strcasestr(name.c_str(), part_.c_str()) != nullptr;
}

}  // namespace weir::view
