// All that operators reach over HTTP, for the shards of one process.
#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "codec/config.hpp"
#include "runtime/audience.hpp"

namespace weir::http {

/// It must outlive the shards that it is the audience of.
class Console {
 public:
  using OpenJournal = std::unique_ptr<JournalLog> (*)(const Config& shard, std::stop_token stop);

  /// Serves at once, unless `http.listen` is off. Throws InputError.
  Console(const Config& config, OpenJournal open_journal);
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  /// As `http.advertise`. Empty where nothing is served.
  [[nodiscard]] std::string url() const;
  /// Null where nothing is served.
  Audience* audience(const std::string& shard);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Reads the secrets, the certificate and the key. Throws InputError.
void check_files(const HttpConfig& config);

/// Where a program on this machine finds the server of this configuration.
std::string local_url(const HttpConfig& config);

}  // namespace weir::http
