#include "connectors/kubernetes/clusters.hpp"

#include <list>

#include "connectors/kubernetes/worker.hpp"
#include "core/fleet/image.hpp"

namespace weir::kubernetes {

struct Clusters::Term {
  struct Served {
    Served(Worker::Setting setting, const ImageView& state, std::uint64_t epoch)
        : name(setting.cluster.name), worker(std::move(setting), state, epoch) {}

    std::string name;
    Worker worker;
    std::int64_t handed_out = 0;
    News news;  // Of the ticks that are yet to be committed.
  };

  std::list<Served> served;
  Declared declared;
  Policy in_force;
  Wanted file;  // From which `amended` was made.
  Wanted amended;
};

Clusters::Clusters(const Config& shard, Audience* audience)
    : clusters_(shard.kubernetes), shard_(shard.kafka.prefix), audience_(audience) {}

Clusters::~Clusters() = default;

void Clusters::begin(const ImageView& state, std::uint64_t epoch, std::function<void()> wake) {
  term_ = std::make_unique<Term>();
  term_->in_force = state.policy;
  for (const KubernetesCluster& cluster : clusters_) {
    term_->served.emplace_back(Worker::Setting{cluster, shard_, audience_, wake}, state, epoch);
    term_->declared[cluster.name] = std::nullopt;
  }
}

Supervisor::Wanted Clusters::amend(Wanted wanted) {
  bool changed = wanted != term_->file;
  for (Term::Served& one : term_->served) {
    if (auto declarations = one.worker.take_declarations();
        declarations && declarations != term_->declared[one.name]) {
      term_->declared[one.name] = std::move(declarations);
      changed = true;
    }
  }
  if (!changed) {
    return term_->amended;
  }
  Amended amended = amend_policy(wanted->policy, term_->in_force, term_->declared);
  for (Term::Served& one : term_->served) {
    std::vector<Declaration> verdicts =
        amended.declared[one.name].value_or(std::vector<Declaration>{});
    for (Declaration& verdict : verdicts) {
      if (wanted->fault && verdict.fault.empty()) {
        verdict.fault = "Weir's configuration file has a fault, so the policy stays as it was";
      }
    }
    if (wanted->fault || amended.policy == term_->in_force) {  // No tick need follow.
      one.news.verdicts.reset();
      one.worker.tell({.verdicts = std::move(verdicts)});
    } else {
      one.news.verdicts = std::move(verdicts);
    }
  }
  term_->amended = std::make_shared<const PolicySource::Wanted>(
      PolicySource::Wanted{std::move(amended.policy), wanted->fault, wanted->reading});
  term_->file = std::move(wanted);
  return term_->amended;
}

/// The clusters take turns, so that one's backlog keeps no other waiting.
std::optional<Record> Clusters::next() {
  std::list<Term::Served>& served = term_->served;
  for (std::size_t left = served.size(); left > 0; --left) {
    served.splice(served.end(), served, served.begin());
    Term::Served& one = served.back();
    if (std::optional<Event> event = one.worker.next_event()) {
      return Record{.origin = {one.name, Origin::watched, one.handed_out++},
                    .event = std::make_shared<const Event>(*std::move(event))};
    }
  }
  return std::nullopt;
}

void Clusters::follow(const std::optional<Policy>& policy, const std::vector<Effect>& effects,
                      const std::map<Origin, Reject>& rejects) {
  const auto shared = std::make_shared<const std::vector<Effect>>(effects);
  if (policy) {
    term_->in_force = *policy;
  }
  for (Term::Served& one : term_->served) {
    one.news.effects.push_back(shared);
    one.news.committed = one.handed_out;
    if (policy) {
      one.news.policy = policy;
    }
    for (const auto& [origin, reject] : rejects) {
      if (origin.topic == one.name) {
        one.news.rejects.emplace_back(origin.offset, reject);
      }
    }
  }
}

void Clusters::commit() {
  for (Term::Served& one : term_->served) {
    if (one.news.committed) {
      one.worker.tell(std::exchange(one.news, {}));
    }
  }
}

void Clusters::end() {
  term_.reset();
}

void check_credentials(const std::vector<KubernetesCluster>& clusters) {
  for (const KubernetesCluster& cluster : clusters) {
    load_credentials(cluster);
  }
}

}  // namespace weir::kubernetes
