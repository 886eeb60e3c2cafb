// Serves shards from Kafka, and reads their journals. Nothing here names librdkafka.
#pragma once

#include <memory>
#include <stop_token>

#include "codec/config.hpp"
#include "runtime/audience.hpp"

namespace weir::kafka {

/// Serves every shard of the configuration, as its owner or as a standby, until asked to stop, and
/// waits out any outage until then. Throws InputError for unusable properties, and
/// std::runtime_error once no shard can be served.
void serve(const Config& config, PolicySource& policy, const AttachmentsOf& attachments_of,
           const std::stop_token& stop);

/// Serves one shard with no group, and takes its topics as given. This is for the embedded broker,
/// which can neither create nor describe a topic.
void serve_embedded(const Config& config, PolicySource& policy, Audience* audience,
                    const std::stop_token& stop);

/// The journal of the shard `config.prefix`. It writes and creates nothing, and joins no group.
/// Throws std::runtime_error within 15 s if the broker or the topic is not there, InputError for
/// unusable properties, and Interrupted.
std::unique_ptr<JournalLog> open_journal(const KafkaConfig& config, std::stop_token stop);

}  // namespace weir::kafka
