// The flags that the commands which run the engine without Kafka have in common.
#pragma once

#include <optional>
#include <string>

#include "codec/config.hpp"

namespace weir {

struct EngineOptions {
  std::optional<std::string> config;
  std::optional<unsigned> threads;

  /// The file's settings or the defaults, with the flags on top. Throws InputError.
  [[nodiscard]] Config load() const {
    Config loaded = config ? load_config(*config) : Config{};
    loaded.engine.threads = threads.value_or(loaded.engine.threads);
    return loaded;
  }
};

}  // namespace weir
