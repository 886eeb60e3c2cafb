#include "tests/bench/kafka/jobs.hpp"

#include <fmt/format.h>

#include <array>

#include "codec/event_codec.hpp"
#include "weir/v1/events.pb.h"

namespace weir::bench {
namespace {

constexpr std::string_view job_prefix = "pod-";

}  // namespace

std::string submit_record(std::size_t number, const Demand& demand) {
  JobSpec job{.key = {fmt::format("{}{}", job_prefix, number)},
              .demand = demand,
              .max_wait = Duration::zero()};
  return encode_event({.payload = Submit{std::make_shared<const JobSpec>(std::move(job))}},
                      Format::protobuf);
}

std::size_t number_of(const std::string& job) {
  return std::stoul(job.substr(job_prefix.size()));
}

Demand random_demand(PortableRandom& random) {
  constexpr std::array<std::int64_t, 6> gpus{250, 500, 1000, 1000, 2000, 2000};
  const auto cores = static_cast<std::int64_t>(4 * (1 + random.below(3)));
  Demand demand{.resources = {.host = {.cpu = {cores * 1000}, .memory = {cores << 32}}}};
  demand.resources.of(CardKind::gpu) = {gpus.at(random.below(gpus.size()))};
  return demand;
}

void Executors::take(const v1::Decision& decision) {
  verify(!decision.has_release(), "a task was released");
  v1::Event answer;
  if (decision.has_place()) {
    advance(decision.place().job(), Stage::submitted, Stage::placed);
    ++placed_;
    answer.mutable_ack()->set_decision(decision.id());
    events_.send(decision.place().node(), answer.SerializeAsString());
    return;
  }
  const std::string& job = decision.status().job();
  switch (decision.status().state()) {
    case v1::JobState::RUNNING:
      advance(job, Stage::placed, work_ == Work::lasts ? Stage::over : Stage::running);
      if (work_ == Work::ends_at_once) {
        answer.mutable_finish()->set_job(job);
        events_.send(job, answer.SerializeAsString());
      }
      break;
    case v1::JobState::SUCCEEDED:
      advance(job, Stage::running, Stage::over);
      break;
    case v1::JobState::DROPPED:
      advance(job, Stage::submitted, Stage::over);
      break;
    default:
      break;
  }
}

void Executors::advance(const std::string& job, Stage from, Stage to) {
  const std::size_t number = number_of(job);
  stages_.resize(std::max(stages_.size(), number + 1));
  verify(std::exchange(stages_[number], to) == from, "a job was decided twice, or out of turn");
  settled_ += to == Stage::over ? 1 : 0;
}

}  // namespace weir::bench
