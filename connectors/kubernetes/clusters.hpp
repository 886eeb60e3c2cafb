// A shard's Kubernetes clusters, each served by a thread while this process owns the shard.
#pragma once

#include <memory>
#include <vector>

#include "codec/config.hpp"
#include "runtime/audience.hpp"

namespace weir::kubernetes {

class Clusters final : public Supervisor {
 public:
  /// The audience may be null.
  Clusters(const Config& shard, Audience* audience);
  ~Clusters() override;

  void begin(const ImageView& state, std::uint64_t epoch, std::function<void()> wake) override;
  Wanted amend(Wanted wanted) override;
  std::optional<Record> next() override;
  void follow(const std::optional<Policy>& policy, const std::vector<Effect>& effects,
              const std::map<Origin, Reject>& rejects) override;
  void commit() override;
  void end() override;

 private:
  struct Term;

  std::vector<KubernetesCluster> clusters_;
  std::string shard_;
  Audience* audience_;
  std::unique_ptr<Term> term_;  // While it owns the shard.
};

/// Throws InputError.
void check_credentials(const std::vector<KubernetesCluster>& clusters);

}  // namespace weir::kubernetes
