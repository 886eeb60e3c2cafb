// This process's part in the consumer group PREFIX.owners, which gives each shard to one process.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "connectors/kafka/bell.hpp"
#include "connectors/kafka/cluster.hpp"
#include "connectors/kafka/seats.hpp"

namespace weir::kafka {

/// The group subscribes to the journals, of one partition each, and fetches nothing. An owner
/// serves on through a rebalance, until an assignment leaves its shard out: the fence makes that
/// safe. Round robin deals to the members in the order of their ids, and these begin with the time
/// of joining, so a newcomer does not take a lone shard from its owner.
class Group {
 public:
  Group(Cluster& cluster, Seats& seats);

  /// Takes a few hundredths of a second, and must be called without a break. Throws Refused.
  void step();
  /// Hands the shards on at once. Waits for a second at most.
  void leave();

 private:
  void connect();
  void start_over(std::string_view cause);
  /// Returns the cause, if the membership has lapsed.
  std::optional<std::string_view> listen();
  void subscribe();
  void rebalance(rd_kafka_event_t* event);
  void complain(rd_kafka_event_t* event);

  Cluster& cluster_;
  Seats& seats_;
  std::string name_;
  Duration session_{};
  Duration stepped_at_{};
  Duration offer_agreed_at_{};             // When the subscription last matched the offer.
  std::optional<Duration> joining_since_;  // Unset while an assignment stands.
  Journals subscribed_;
  Bell bell_;
  Owned<rd_kafka_t> client_;
  Owned<rd_kafka_queue_t> queue_;
};

}  // namespace weir::kafka
