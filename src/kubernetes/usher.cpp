#include "kubernetes/usher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codec/text.hpp"
#include "core/model/limits.hpp"
#include "core/model/lookup.hpp"

namespace weir::kubernetes {
namespace {

constexpr Duration refusal_pause = std::chrono::seconds{30};

/// The engine would book its devices for each of them.
std::string claim_in_common(const std::vector<const Pod*>& pods, const Store& store) {
  Names seen;
  for (const Pod* pod : pods) {
    for (const std::string& claim : pod->device_claims) {
      if (!seen.insert(claim).second &&
          at(store.find(Kind::device_claim, claim), "status", "allocation").is_null()) {
        return claim;
      }
    }
  }
  return {};
}

}  // namespace

JobKey Usher::next_key(const std::string& name) {
  return {as_name(printable(name, limits::text_bytes)),
          fmt::format("{:.60}-{}-{}", scene_.settings.name, epoch_, ++runs_)};
}

void Usher::await_replacement(const JobKey& job, std::optional<DecisionId> move) {
  if (move) {
    vacancies_[job] = *move;
  } else {
    vacancies_.erase(job);
  }
}

void Usher::refuse(const std::string& uid, const Reject& reject) {
  refused_[uid] = {"Weir refused its job: " + reject.message, scene_.now.steady + refusal_pause};
  scene_.store.dirt().pods.insert(uid);
}

void Usher::forget_refusals() {
  for (const auto& [uid, refused] : std::exchange(refused_, {})) {
    scene_.store.dirt().pods.insert(uid);
  }
}

const Usher::Refused* Usher::refusal_of(const Pod& pod) {
  const Refused* refused = lookup(refused_, pod.uid);
  if (refused != nullptr) {
    scene_.errands.look_again(pod.uid, refused->until);
  }
  return refused;
}

Names Usher::seat_all() {
  std::erase_if(refused_,
                [&](const auto& entry) { return entry.second.until <= scene_.now.steady; });
  std::vector<const Pod*> pods;
  for (const auto& [uid, pod] : guests_) {
    pods.push_back(pod);
  }
  std::ranges::sort(pods, is_older);
  Names nodes;
  Names gangs;
  for (const Pod* pod : pods) {
    if (scene_.is_bound(*pod)) {
      adopt(*pod, nodes);
    } else if (pod->deletion || pod->gated || !(pod->own || scene_.is_lent())) {
      continue;
    } else if (const Translation& translation = scene_.translator.of(*pod); !translation.job) {
      scene_.errands.tell(*pod, translation.fault);
    } else if (pod->gang.empty()) {
      admit(*pod);
    } else if (gangs.insert(pod->gang).second) {
      form(pod->gang);
    }
  }
  guests_.clear();
  return nodes;
}

void Usher::adopt(const Pod& pod, Names& nodes) {
  const std::string& name = scene_.errands.node_of(pod);
  const NodeSpec* node = scene_.registrar.find(name);
  if (node == nullptr || refusal_of(pod) != nullptr) {
    return;
  }
  try {
    scene_.outbox.send(Stage::adoption,
                       scene_.translator.adoption(pod, *node, scene_.policy, next_key(pod.key())),
                       {.pods = {pod.uid}});
    nodes.insert(name);
  } catch (const Unusable& fault) {
    scene_.outbox.warn(
        fmt::format("pod {} is not counted on node {}: {}", pod.key(), name, fault.what()));
  }
}

void Usher::admit(const Pod& pod) {
  if (!replaces(pod, scene_.translator.of(pod))) {
    submit({&pod});
  }
}

/// The job goes on with the new pod, and so keeps its cooldown.
bool Usher::replaces(const Pod& pod, const Translation& translation) {
  const auto found = std::ranges::find_if(vacancies_, [&](const auto& vacancy) {
    const Tracked* job = scene_.books.find(vacancy.first);
    return job != nullptr && job->ticket.controller == pod.controller &&
           job->ticket.shape == translation.shape;
  });
  if (found == vacancies_.end() || refusal_of(pod) != nullptr) {
    return false;
  }
  const Tracked& job = *scene_.books.find(found->first);
  Ticket ticket = job.ticket;
  ticket.leaving = std::exchange(ticket.pods.front(), pod.uid);
  ticket.move = to_text(found->second);
  ticket.presence = pod.presence;
  scene_.outbox.send(Stage::submission,
                     job.update([&](JobSpec& spec) { spec.spec = to_text(ticket); }),
                     {.pods = {pod.uid}});
  vacancies_.erase(found);
  return true;
}

void Usher::submit(const std::vector<const Pod*>& pods, bool may_preempt) {
  try {
    Subject subject;
    for (const Pod* pod : pods) {
      subject.pods.push_back(pod->uid);
      if (const Refused* refused = refusal_of(*pod)) {
        throw Unusable{refused->message};
      }
    }
    const JobKey key = next_key(pods.size() == 1 ? pods.front()->key() : pods.front()->gang);
    scene_.outbox.send(Stage::submission, scene_.translator.submit(pods, key, may_preempt),
                       std::move(subject));
  } catch (const Unusable& fault) {
    for (const Pod* pod : pods) {
      scene_.errands.tell(*pod, fault.what());
    }
  }
}

std::string Usher::why_gang_waits(const std::string& gang) {
  const Census& census = gangs_.census(gang);
  if (!census.fault.empty()) {
    return fmt::format("gang {}: {}", gang, census.fault);
  }
  if (census.present() < census.size) {
    return fmt::format("gang {} has {} of the {} pods that it needs", gang, census.present(),
                       census.size);
  }
  if (gangs_.rests(gang)) {
    return fmt::format(
        "gang {} found places for only some of its {} pods, and has left them to others for a "
        "while",
        gang, census.size);
  }
  const std::string claim = claim_in_common(census.free, scene_.store);
  return claim.empty() ? ""
                       : fmt::format(
                             "the pods of gang {} share ResourceClaim {}, which Weir cannot "
                             "allocate for several at once",
                             gang, claim);
}

/// The oldest pods make up the gang's size. Any further ones follow singly, once those are bound.
void Usher::form(const std::string& gang) {
  const Census& census = gangs_.census(gang);
  const std::string why = why_gang_waits(gang);
  std::int64_t missing = census.size - census.served - census.placed - census.queued;
  std::map<std::string, std::vector<const Pod*>> roles;
  for (const Pod* pod : census.free) {
    if (!guests_.contains(pod->uid)) {
      --missing;  // It is on its way here.
    } else if (!why.empty()) {
      scene_.errands.tell(*pod, why);
    } else if (missing-- > 0) {
      roles[scene_.translator.of(*pod).shape + pod->presence].push_back(pod);
    } else if (census.served >= census.size) {
      submit({pod});
    } else {
      scene_.errands.tell(
          *pod, fmt::format("it comes after the first {} pods of gang {}", census.size, gang));
    }
  }
  for (const auto& [shape, pods] : roles) {
    submit(pods, roles.size() == 1 && census.queued == 0);
  }
}

}  // namespace weir::kubernetes
