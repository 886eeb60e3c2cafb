#include "debug/csv.hpp"

#include <absl/strings/ascii.h>
#include <csv.h>
#include <algorithm>
#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir::debug {

std::string csv_text(std::string_view name) {
  std::string text = printable(name, limits::text_bytes);
  if (text.find_first_of("=+-@' ") == 0) {
    text.insert(0, 1, '\'');
  }
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

std::string csv_cell(std::string_view name) {
  const bool plain = !name.starts_with('-') && std::ranges::all_of(name, [](char letter) {
    return absl::ascii_isalnum(static_cast<unsigned char>(letter)) ||
           std::string_view{"_-./:"}.find(letter) != std::string_view::npos;
  });
  return plain ? std::string{name} : csv_text(name);
}

}  // namespace weir::debug
