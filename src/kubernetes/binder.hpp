// Binds pods where they are placed. The API checks nothing, so this looks once more first.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "kubernetes/gangs.hpp"

namespace weir::kubernetes {

class Binder {
 public:
  Binder(Scene& scene, Gangs& gangs) : scene_(scene), gangs_(gangs) {}

  /// Adds it to the bindings of this pass. `how` begins the Event that follows.
  void request(const Pod& pod, const Booking& booking, DecisionId command, const char* how);
  /// A gang's pods go together or not at all. A binding on a node that the engine has yet to hear
  /// news of, as on those in `crowded`, waits for the next pass.
  void bind_all(const Names& crowded);

 private:
  struct Wanted {
    const Pod* pod = nullptr;
    const Booking* booking = nullptr;
    DecisionId command;
    const char* how = "";
    std::string node;  // In Kubernetes.
    std::optional<Call> claim_call;
  };

  /// Returns whether nothing stands against it.
  bool vet(Wanted& wanted, const Names& crowded);
  void bind(const Wanted& wanted);

  Scene& scene_;
  Gangs& gangs_;
  std::vector<std::vector<Wanted>> units_;
  std::map<std::string, std::size_t> unit_of_gang_;
};

}  // namespace weir::kubernetes
