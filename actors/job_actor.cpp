// The job actor: it owns one run of a job, with its tasks and their attempts.
#include "actors/shell.hpp"
#include "core/job/job.hpp"

namespace weir::actors {
namespace {

class JobShell final : public Shell<JobActor> {
 public:
  JobShell(caf::actor_config& config, Desk* desk, FleetActor fleet)
      : Shell(config, desk, "job"), fleet_(std::move(fleet)) {}

 protected:
  behavior_type make_behavior() override {
    return {[this](Letter<JobRequest>& letter) {
      post(fleet_, job_.handle(letter.body), letter.slot);
    }};
  }

 private:
  FleetActor fleet_;
  Job job_;
};

}  // namespace

JobActor spawn_job(caf::actor_system& system, Desk* desk, FleetActor fleet) {
  return system.spawn<JobShell, caf::lazy_init>(desk, std::move(fleet));
}

}  // namespace weir::actors
