// Serves one shard from the files of one directory, with no Kafka.
#pragma once

#include <stop_token>

#include "codec/config.hpp"
#include "runtime/audience.hpp"

namespace weir {

/// Needs `standalone.directory`, and creates it. Throws InputError if the files there cannot be
/// used, std::system_error if the disk fails later, and whatever `run_live` throws.
void serve_standalone(const Config& config, PolicySource& policy, Attachments attachments,
                      const std::stop_token& stop);

}  // namespace weir
