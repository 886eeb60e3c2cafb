// Every state of a migration against every input, through the job that carries it out.
#include <boost/test/unit_test.hpp>

#include <map>

#include "core/job/job.hpp"
#include "core/model/overloaded.hpp"
#include "tests/core/builders.hpp"

namespace weir::test {
namespace {

/// A one-task job that runs on `old` and has been sent the PRECOPY for `new`.
class Migrating {
 public:
  Migrating() {
    const auto spec = std::make_shared<JobSpec>(JobSpec{.key = {"job"}, .migratable = true});
    const EngineTime deadline{30s};
    for (const Change& change :
         std::vector<Change>{JobSet{spec}, Placed{move_->source, move_->from, deadline, "", spec},
                             Confirmed{move_->source}, Migrated{move_, Step::precopy, deadline}}) {
      job_.handle({context_, JobRequest::Mode::restore, {Effect{spec->key, "c", change}}});
    }
  }

  /// Returns what the job did, in words.
  std::string take(const std::string& input) {
    const Ack ack{.error = input == "error" ? "no" : "", .pending = input == "pending"};
    const Event finish{.payload = Finish{{"job"}}};
    const Event cancel{.payload = Cancel{{"job"}}};
    const auto loss = [](AttemptId leg, bool removed) {
      return Loss{{"job"}, leg, removed ? std::nullopt : std::optional{ReleaseCause::card_lost}};
    };
    const Answer answer{&ack, move_->leg_for(step_), false, step_};
    const std::map<std::string, JobInput> inputs{
        {"ack", answer},
        {"error", answer},
        {"pending", answer},
        {"old removed", loss(move_->source, true)},
        {"old failed", loss(move_->source, false)},
        {"new removed", loss(move_->target(), true)},
        {"new failed", loss(move_->target(), false)},
        {"finish", JobEvent{&finish}},
        {"cancel", JobEvent{&cancel}},
    };
    JobRequest request;
    if (input == "silence") {
      context_.now.engine += 30s;
    } else {
      request.inputs.push_back(inputs.at(input));
    }
    request.context = context_;

    std::string done;
    for (const Effect& effect : job_.handle(request).effects) {
      if (const std::string word = describe(effect.change); !word.empty()) {
        done += (done.empty() ? "" : ", ") + word;
      }
    }
    return done;
  }

 private:
  std::string describe(const Change& change) {
    const auto end = [](AttemptId leg) { return std::string(leg.leg == 0 ? "old" : "new"); };
    return std::visit(
        Overloaded{
            [&](const Migrated& sent) {
              step_ = sent.step;
              return std::string(to_text(step_)) + " " + move_->node_for(step_);
            },
            [&](const Freed& freed) { return "free " + end(freed.attempt); },
            [&](const Withdrawn& withdrawn) { return "release " + end(withdrawn.attempt); },
            [&](const Confirmed& confirmed) { return "settle " + end(confirmed.attempt); },
            [](const Extended&) { return std::string("extend"); },
            [](const Requeued&) { return std::string("requeue"); },
            [](const JobRetired&) { return std::string("retire"); },
            [](const auto&) { return std::string(); },
        },
        change);
  }

  std::shared_ptr<const Move> move_ =
      std::make_shared<Move>(Move{.source = {0, 1}, .from = {"old"}, .to = {"new"}});
  Step step_ = Step::precopy;
  Context context_{.policy = std::make_shared<Policy>()};
  Job job_;
};

using Row = std::map<std::string, std::string>;

Row before_cutover(const std::string& following) {
  return {{"ack", following},
          {"error", "ABORT new"},
          {"pending", "extend"},
          {"silence", "ABORT new"},
          {"old removed", "ABORT new, free old, requeue"},
          {"old failed", "ABORT new, release old, requeue"},
          {"new removed", "free new"},
          {"new failed", "ABORT new"},
          {"finish", "ABORT new, free old"},
          {"cancel", "ABORT new, release old"}};
}

void check_row(const std::vector<std::string>& lead_up, const Row& row) {
  BOOST_REQUIRE(row.size() == 10);
  for (const auto& [input, expected] : row) {
    Migrating saga;
    for (const std::string& earlier : lead_up) {
      saga.take(earlier);
    }
    BOOST_TEST_INFO("on " << input << ", after " << lead_up.size() << " inputs");
    BOOST_TEST(saga.take(input) == expected);
  }
}

BOOST_AUTO_TEST_SUITE(saga)

BOOST_AUTO_TEST_CASE(precopy_sync_and_dual_write) {
  check_row({}, before_cutover("SYNC new"));
  check_row({"ack"}, before_cutover("DUAL_WRITE new"));
  check_row({"ack", "ack"}, before_cutover("CUTOVER new"));
}

BOOST_AUTO_TEST_CASE(cutover) {
  check_row({"ack", "ack", "ack"}, {{"ack", "RELEASE old"},
                                    {"error", "ABORT new"},
                                    {"pending", "extend"},
                                    {"silence", "CUTOVER new"},
                                    {"old removed", "free old"},
                                    {"old failed", ""},
                                    {"new removed", "release old, free new, requeue"},
                                    {"new failed", "release old, release new, requeue"},
                                    {"finish", "release old, release new"},
                                    {"cancel", "release old, release new"}});
}

BOOST_AUTO_TEST_CASE(cutover_without_its_source) {
  check_row({"ack", "ack", "ack", "old removed"}, {{"ack", "settle new"},
                                                   {"error", "ABORT new, requeue"},
                                                   {"pending", "extend"},
                                                   {"silence", "CUTOVER new"},
                                                   {"old removed", ""},
                                                   {"old failed", ""},
                                                   {"new removed", "free new, requeue"},
                                                   {"new failed", "release new, requeue"},
                                                   {"finish", "release new"},
                                                   {"cancel", "release new"}});
}

BOOST_AUTO_TEST_CASE(release) {
  check_row({"ack", "ack", "ack", "ack"}, {{"ack", "free old"},
                                           {"error", ""},
                                           {"pending", "extend"},
                                           {"silence", "RELEASE old"},
                                           {"old removed", "free old"},
                                           {"old failed", ""},
                                           {"new removed", "free new, requeue"},
                                           {"new failed", "release new, requeue"},
                                           {"finish", "free new"},
                                           {"cancel", "release new"}});
}

BOOST_AUTO_TEST_CASE(abort) {
  check_row({"error"}, {{"ack", "free new"},
                        {"error", ""},
                        {"pending", "extend"},
                        {"silence", "ABORT new"},
                        {"old removed", "free old, requeue"},
                        {"old failed", "release old, requeue"},
                        {"new removed", "free new"},
                        {"new failed", ""},
                        {"finish", "free old"},
                        {"cancel", "release old"}});
}

BOOST_AUTO_TEST_CASE(finished_job_retires_only_when_its_abort_is_acked) {
  Migrating saga;
  BOOST_TEST(saga.take("finish") == "ABORT new, free old");
  BOOST_TEST(saga.take("ack") == "free new, retire");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::test
