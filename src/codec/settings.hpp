// Every setting of the configuration file that is one value, with its default, bounds and help.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "codec/config.hpp"

namespace weir {

template <typename Owner>
struct SettingOf {
  std::string_view key;  // "channel.window".
  std::string_view help;
  std::string bounds;  // "1ms to 1h".
  /// Takes the value as it was typed. Throws BadField.
  std::function<void(Owner&, std::string_view)> set;
  /// The value as it would be typed. That in `Owner{}` is the default.
  std::function<std::string(const Owner&)> get;
};

using Setting = SettingOf<Config>;

/// In the order of the manual. The map `kafka.properties` and the lists, such as `pools`, are not
/// among them.
const std::vector<Setting>& settings();

/// The keys of one entry of `service_classes`.
const std::vector<SettingOf<ServiceClass>>& service_class_settings();

}  // namespace weir
