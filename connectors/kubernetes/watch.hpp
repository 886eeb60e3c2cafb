// Keeps the store's objects of one kind as the API has them: it lists them, and then watches.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "connectors/kubernetes/client.hpp"
#include "kubernetes/store.hpp"

namespace weir::kubernetes {

class Watch {
 public:
  Watch(Collection collection, const std::string& scheduler)
      : collection_(collection), reader_(collection.kind, scheduler) {}

  /// Takes in what has arrived, and makes the next request if it is due. Returns a failure.
  std::optional<Reply> advance(Client& client, Store& store, Duration now);

  /// Whether the store has all that the API had a moment ago.
  [[nodiscard]] bool is_current(Duration now) const {
    return absent_ || (open_since_ && now >= *open_since_ + settling);
  }
  /// When something changes though nothing arrives.
  [[nodiscard]] Duration next_wake(Duration now) const;
  [[nodiscard]] std::string_view path() const { return collection_.path; }

 private:
  /// A watch opens before it has sent what was missed, or has said that this is lost.
  static constexpr Duration settling = std::chrono::milliseconds{200};

  void request(Client& client);
  void take_page(Delivery page, Store& store);
  /// Returns the Status with which the watch ends, if it does.
  std::optional<Reply> take_events(Store& store);
  std::optional<Reply> fail(Reply reply, Duration pause, Store& store, Duration now);

  Collection collection_;
  Reader reader_;
  std::shared_ptr<Exchange> exchange_;
  bool listing_ = true;
  std::string page_;     // Where the list goes on.
  std::string version_;  // Where the watch does.
  std::optional<Duration> open_since_;
  bool absent_ = false;  // The cluster does not serve the kind.
  Duration next_request_{};
  int failures_ = 0;
};

}  // namespace weir::kubernetes
