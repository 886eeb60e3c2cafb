// The port to clusters whose work another system runs, such as Kubernetes.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/ports.hpp"

namespace weir {

struct ImageView;

/// It produces events, and carries out commands. Its records have no positions: a new owner
/// compares the ledger with the clusters as they are.
class Supervisor : public Port {
 public:
  using Wanted = std::shared_ptr<const PolicySource::Wanted>;

  /// A process has taken the shard over, with this state. `wake` is called from any thread.
  virtual void begin(const ImageView& state, std::uint64_t epoch, std::function<void()> wake) = 0;
  /// Adds what the clusters declare. Cheap enough for every turn of the loop.
  virtual Wanted amend(Wanted wanted) = 0;
  /// Never blocks.
  virtual std::optional<Record> next() = 0;
  /// A tick has taken all the records that were handed out, but for those that it rejected.
  virtual void follow(const std::optional<Policy>& policy, const std::vector<Effect>& effects,
                      const std::map<Origin, Reject>& rejects) = 0;
  /// Only now may it act on the ticks that it has followed.
  virtual void commit() = 0;
  virtual void end() = 0;
};

}  // namespace weir
