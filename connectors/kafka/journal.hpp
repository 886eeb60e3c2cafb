// The journal and decisions topics as the live loop's Journal.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "connectors/kafka/reader.hpp"
#include "connectors/kafka/watcher.hpp"
#include "connectors/kafka/writer.hpp"
#include "runtime/ports.hpp"

namespace weir::kafka {

/// Each take-over leaves a claim in the journal: a record with an empty value, whose key names the
/// process. Reading up to one's own claim proves that nothing committed was missed, which no
/// watermark can. Another's claim after it is what tells a successor from a time-out.
class KafkaJournal final : public Journal {
 public:
  KafkaJournal(Cluster& cluster, const Watcher& watcher);

  void take_over(const std::function<void(std::string_view chunk)>& restore) override;
  void begin() override;
  void append(std::string_view chunk) override;
  void publish(std::string_view key, std::string_view decision) override;
  void commit(const std::vector<InputPosition>& positions) override;
  [[nodiscard]] bool disturbed() const override;

 private:
  using Restore = std::function<void(std::string_view chunk)>;

  std::int64_t find_end(const TopicReader& reader);
  void read_until(TopicReader& reader, std::int64_t end, const Restore& restore);
  void yield_to_successor(const Record& record) const;
  void look_for_successor();
  template <typename Call>
  void as_owner(Call call);

  Cluster& cluster_;
  const Watcher& watcher_;
  std::string process_;
  /// From here on, a claim by another process is a successor's. Unset until the first fence.
  std::optional<std::int64_t> owned_from_;
  std::int64_t committed_end_ = 0;  // Past the last record that this process has committed.
  Duration committed_at_{};
  Delivery last_delivery_;
  std::unique_ptr<Writer> writer_;
};

}  // namespace weir::kafka
