// Every setting of the configuration file that is one value, with its default, bounds and help.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "codec/config.hpp"

namespace weir {

struct Setting {
  std::string_view key;  // "channel.window".
  std::string_view help;
  std::string bounds;  // "1ms to 1h".
  /// Takes the value as it was typed. Throws BadField.
  std::function<void(Config&, std::string_view)> set;
  /// The value as it would be typed. That in `Config{}` is the default.
  std::function<std::string(const Config&)> get;
};

/// In the order of the manual. `kafka.properties`, being a map, is not among them.
const std::vector<Setting>& settings();

}  // namespace weir
