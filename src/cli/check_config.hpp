// `weir check-config`: says whether a configuration can be used, with no network.
#pragma once

#include <string>

namespace weir {

struct CheckConfigOptions {
  std::string file;
};

/// Throws InputError.
int check_config(const CheckConfigOptions& options);

}  // namespace weir
