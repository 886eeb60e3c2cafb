// The state of one actor, as JSON.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weir {
struct Image;
}

namespace weir::debug {

struct ActorName {
  enum class Kind : std::uint8_t { fleet, cluster, node, card, job };

  /// "fleet", "cluster/NAME", "node/NAME", "card/NODE/NAME" or "job/NAME". Throws InputError.
  static ActorName parse(std::string_view text);

  Kind kind = Kind::fleet;
  std::string name;
  std::optional<std::string> run;  // Of a job. None: all that are live.
};

/// Throws NotInJournal if there is no such actor.
std::string actor_state(const Image& image, const ActorName& actor);

}  // namespace weir::debug
