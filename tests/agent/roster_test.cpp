// What an agent does with each command, whatever their order, and across restarts.
#include <random>
#include <set>

#include "agent/saved.hpp"
#include "tests/agent/commands.hpp"

namespace weir::agent {
namespace {

constexpr auto duties = std::to_array<std::string_view>(
    {"start", "precopy", "sync", "dual_write", "cutover", "drain", "stop", "discard", "confine"});

struct Host {
  Roster roster{{}, false, parse_subnet("10.9.0.0/24")};
  std::vector<Work> running;

  void begin() {
    const auto idle = [](const std::string&) {
      return std::vector<VirtualFunction>{{"eth0", 0, "a"}, {"eth0", 2, "b"}, {"eth0", 3, "c"}};
    };
    std::ranges::move(roster.begin_work({.idle_functions = idle}), std::back_inserter(running));
  }

  /// The duties done and the events sent until all is quiet. The first duty ends with `error`.
  std::string settle(std::string error = "") {
    std::string story;
    for (begin(); !running.empty(); begin()) {
      for (const Work& work : std::exchange(running, {})) {
        story +=
            fmt::format("{} {}; ", duties.at(static_cast<std::size_t>(work.duty)), work.copy.id());
        roster.complete(work, std::exchange(error, ""));
      }
    }
    for (const Event& event : roster.take_events()) {
      const auto* ack = std::get_if<Ack>(&event.payload);
      story += ack == nullptr       ? "finish: " + std::get<Finish>(event.payload).error + "; "
               : ack->pending       ? "pending; "
               : ack->error.empty() ? "ack; "
                                    : ack->error + "; ";
    }
    return story;
  }

  std::string obey(int tick, std::string_view payload, int epoch = 1,
                   const std::string& error = "") {
    roster.accept(command(tick, payload, epoch));
    return settle(error);
  }

  void arrive() {
    int tick = 10;
    for (const char* name : {"PRECOPY", "SYNC", "DUAL_WRITE", "CUTOVER"}) {
      obey(tick++, step(name, 10));
    }
  }

  void restart(bool rebooted = false) {
    running.clear();
    roster = {decode_saved(encode_saved({.roster = roster.state()})).roster, rebooted,
              parse_subnet("10.9.0.0/24")};
  }
};

BOOST_FIXTURE_TEST_SUITE(commands, Host)

BOOST_AUTO_TEST_CASE(a_repeat_is_answered_and_not_done_again) {
  roster.accept(command(1, place()));
  begin();
  BOOST_TEST(obey(1, place()) == "start 1-0; pending; ack; ");
  restart();
  BOOST_TEST(obey(1, place(), 2) == "confine 1-0; ack; ");
  BOOST_TEST(obey(2, place()) == "ack; ");
  BOOST_TEST(obey(3, release()) == "stop 1-0; ack; ");
  BOOST_TEST(obey(3, release()) + obey(1, place()) == "ack; ack; ");
}

BOOST_AUTO_TEST_CASE(a_throttle_takes_no_ack_and_the_latest_holds) {
  obey(1, place(2));
  roster.throttle({{"j"}, {0, 1}, "n1", 50});
  BOOST_TEST(settle() == "");
  roster.throttle({{"j"}, {0, 2}, "n1", 50});
  begin();
  roster.throttle({{"j"}, {0, 2}, "n1", 100});
  BOOST_TEST(settle() == "confine 1-0; confine 1-0; ");
  roster.throttle({{"j"}, {0, 2}, "n1", 100});
  BOOST_TEST(settle() == "");
}

BOOST_AUTO_TEST_CASE(older_epochs_and_attempts_are_refused) {
  obey(5, place(2), 3);
  restart();
  settle();
  check_holds(obey(6, release(2), 2), "epoch 2 is older than epoch 3");
  check_holds(obey(7, place(1), 3), "attempt 1 is older than attempt 2");
  BOOST_TEST(obey(8, release(1), 3) == "ack; ");
  BOOST_TEST(obey(9, place(3), 3) == "stop 5-0; start 9-0; ack; ");
}

BOOST_AUTO_TEST_CASE(a_release_bars_a_place_and_withdraws_one_under_way) {
  roster.accept(command(1, place()));
  BOOST_TEST(obey(2, release()) == "attempt 1 has been released; ack; ");
  roster.accept(command(3, place(2)));
  begin();
  BOOST_TEST(!roster.withdrawn(running.at(0)));
  roster.accept(command(4, release(2)));
  BOOST_TEST(roster.withdrawn(running.at(0)));
  BOOST_TEST(settle("withdrawn") == "start 3-0; discard 3-0; withdrawn; ack; ");
}

BOOST_AUTO_TEST_CASE(
    a_failed_start_is_cleared_away_before_its_answer_and_a_failed_stop_is_tried_again) {
  BOOST_TEST(obey(1, place(), 1, "no") == "start 1-0; discard 1-0; no; ");
  BOOST_TEST(obey(1, place()) == "no; ");
  obey(2, place(2));
  BOOST_TEST(obey(3, release(2), 1, "stuck") == "stop 2-0; stuck; ");
  BOOST_TEST(roster.report().size() == 1);
  BOOST_TEST(obey(3, release(2)) == "stop 2-0; ack; ");
}

BOOST_AUTO_TEST_CASE(a_copy_that_could_not_be_cleared_away_is_not_called_gone) {
  obey(1, place());
  roster.note_end({{"j"}}, 2, "");
  BOOST_TEST(settle("stuck") == "discard 1-0; finish: ; ");
  BOOST_TEST(obey(2, release(), 1, "stuck") == "stop 1-0; stuck; ");
  roster.age();
  BOOST_TEST(settle() == "discard 1-0; ");
  BOOST_TEST(obey(2, release()) == "ack; ");
}

BOOST_AUTO_TEST_CASE(a_job_that_is_submitted_anew_does_not_inherit_its_old_result) {
  obey(1, place());
  roster.note_end({{"j"}}, 2, "");
  settle();
  check_holds(obey(5, place()), "attempt 1 has already run here");
  BOOST_TEST(obey(6, place(2)) == "start 6-0; ack; ");
}

BOOST_AUTO_TEST_CASE(a_restart_fails_a_start_under_way_and_finishes_a_stop) {
  roster.accept(command(1, place()));
  begin();
  restart();
  BOOST_TEST(settle() == "discard 1-0; the agent was restarted while it did this; ");
  obey(2, place(2));
  roster.accept(command(3, release(2)));
  begin();
  restart();
  BOOST_TEST(settle() == "stop 2-0; ack; ");
}

BOOST_AUTO_TEST_CASE(a_reboot_ends_the_tasks_and_their_ends_are_reported_until_forgotten) {
  obey(1, place());
  restart(true);
  BOOST_TEST(settle() == "discard 1-0; finish: the host has restarted; ");
  BOOST_TEST(roster.report().at(0).ended);
  for (int minute = 0; minute <= 10; ++minute) {
    roster.age();
  }
  BOOST_TEST(roster.state().tasks.empty());
}

BOOST_AUTO_TEST_CASE(steps_come_in_order_and_none_after_an_abort) {
  check_holds(obey(9, step("SYNC", 8)), "holds nothing of migration 8-0");
  BOOST_TEST(obey(10, step("PRECOPY", 10)) == "precopy 10-0; ack; ");
  check_holds(obey(11, step("CUTOVER", 10)), "the step before CUTOVER has not been done");
  obey(12, step("SYNC", 10));
  BOOST_TEST(obey(13, step("DUAL_WRITE", 10), 1, "silence") == "dual_write 10-0; silence; ");
  BOOST_TEST(obey(14, step("ABORT", 10)) == "stop 10-0; ack; ");
  check_holds(obey(15, step("DUAL_WRITE", 10)), "has been aborted");
  BOOST_TEST(obey(16, step("PRECOPY", 16)) == "precopy 16-0; ack; ");
}

BOOST_AUTO_TEST_CASE(within_one_host_a_release_takes_the_old_copy_and_leaves_the_address) {
  obey(1, place());
  arrive();
  roster.accept(command(14, step("RELEASE", 10, "n1")));
  begin();
  BOOST_TEST(running.at(0).shares_flow);
  roster.note_end(running[0].key, running[0].copy.number, "terminated");
  BOOST_TEST(settle() == "drain 1-0; ack; ");
  BOOST_TEST(obey(15, step("ABORT", 7)) == "ack; ");
  BOOST_TEST(obey(16, release()) == "stop 10-0; ack; ");
}

BOOST_AUTO_TEST_CASE(the_end_of_a_copy_that_does_not_serve_yet_fails_the_step_and_not_the_task) {
  obey(10, step("PRECOPY", 10));
  obey(11, step("SYNC", 10));
  roster.accept(command(12, step("DUAL_WRITE", 10)));
  begin();
  roster.note_end(running.at(0).key, running[0].copy.number, "crashed");
  BOOST_TEST(settle() == "dual_write 10-0; discard 10-0; the new copy has ended; ");
}

BOOST_AUTO_TEST_CASE(no_address_or_virtual_function_goes_to_two_tasks) {
  const std::string two = R"("cards":[{"name":"eth0","queues":2}])";
  obey(1, place(1, two + ',' + std::string{flow_spec}));
  check_holds(obey(2, place(1, flow_spec, "n1", "k")), "flow 10.9.0.5 belongs to job 'j'");
  check_holds(obey(3, place(1, two, "n1", "l")),
              "eth0 has 1 free virtual functions, and the task needs 2");
  check_holds(obey(4, place(1, R"("spec":"{\"flow\":\"10.0.0.1\"}")", "n1", "m")),
              "outside the agent's flows.addresses");
  obey(5, release());
  BOOST_TEST(obey(6, place(2, two, "n1", "l")) == "start 6-0; ack; ");
}

BOOST_AUTO_TEST_CASE(under_repeats_failures_and_restarts_nothing_starts_twice_or_is_left_behind) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random{seed};
    Host host;
    std::vector<PublishedDecision> sent;
    std::set<std::string> started;
    std::set<std::string> made;
    const auto work = [&] {
      for (const Work& one : std::exchange(host.running, {})) {
        const bool fails = one.duty <= Duty::discard && random() % 5 == 0;
        if (!fails && one.duty >= Duty::drain && one.duty <= Duty::discard) {
          made.erase(one.copy.id());
        }
        host.roster.complete(one, fails ? "failed" : "");
      }
      host.begin();
      for (const Work& one : host.running) {
        BOOST_TEST(((one.duty != Duty::start && one.duty != Duty::sync) ||
                    started.insert(one.copy.id()).second));
        made.insert(one.copy.id());
      }
    };
    for (int tick = 1, migration = 0; tick < 40; ++tick) {
      constexpr auto steps =
          std::to_array({"PRECOPY", "SYNC", "SYNC", "DUAL_WRITE", "CUTOVER", "RELEASE", "ABORT"});
      const std::size_t kind = random() % 9;
      migration = kind == 0 ? tick : migration;
      sent.push_back(command(
          tick, kind < steps.size() ? step(steps.at(kind), migration) : place(1 + tick / 30)));
      host.roster.accept(sent.back());
      host.roster.accept(sent[random() % sent.size()]);
      work();
      if (random() % 6 == 0) {
        host.restart(random() % 4 == 0);
      }
    }
    for (int tick = 100; tick < 300; ++tick) {
      host.roster.age();
      host.roster.accept(command(100 + tick % 2, release(1 + tick % 2)));
      work();
    }
    BOOST_TEST(made.empty());
    BOOST_TEST(host.roster.idle());
  }
}

BOOST_AUTO_TEST_CASE(the_first_format_of_the_state_opens_whole) {
  const std::string text = source_text("tests/agent/state_1.json");
  const Saved saved = decode_saved(text);
  BOOST_TEST(encode_saved(saved) == text);
  roster = {saved.roster, false, std::nullopt};
  BOOST_TEST(settle() == "confine 1-0; confine 10-0; dual_write 10-0; ack; ");
  BOOST_CHECK_THROW(decode_saved(R"({"format":2})"), std::runtime_error);
  BOOST_CHECK_THROW(decode_saved(text.substr(0, 100)), std::runtime_error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::agent
