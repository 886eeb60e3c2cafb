// Serves one shard from Kafka. Nothing here names librdkafka.
#pragma once

#include <cstdint>
#include <stop_token>

#include "codec/config.hpp"

namespace weir::kafka {

/// The embedded broker comes with its topics, and can neither create nor describe one.
enum class Topics : std::uint8_t { create_and_check, take_as_given };

/// Returns when asked to stop, and waits out any outage until then. Throws Fenced, InputError for
/// unusable properties, and std::runtime_error for whatever else trying again would not mend.
void serve_shard(const Config& config, const std::stop_token& stop,
                 Topics topics = Topics::create_and_check);

}  // namespace weir::kafka
