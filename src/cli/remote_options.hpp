// Where the commands that talk to a running Weir find it, and how they fail.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

namespace weir {

struct RemoteOptions {
  std::optional<std::string> server;
  std::optional<std::string> config;
  std::optional<std::string> token_file;
  std::optional<std::string> ca_file;
  std::optional<std::string> shard;
  bool json = false;
};

enum class Exit : std::uint8_t { done, failed, unusable_input, not_found, denied, unavailable };

class CommandFailed : public std::runtime_error {
 public:
  CommandFailed(Exit exit, const std::string& message) : std::runtime_error{message}, exit_{exit} {}

  [[nodiscard]] Exit exit() const { return exit_; }

 private:
  Exit exit_;
};

}  // namespace weir
