// Where a gateway sends a flow at each step.
#include "agent/steering.hpp"

#include "tests/agent/commands.hpp"

namespace weir::agent {
namespace {

struct Router {
  FlowConfig config{parse_subnet("10.9.0.0/24"),
                    {{"n0", "", parse_ipv4("10.1.0.2")},
                     {"n1", "", parse_ipv4("10.1.1.2")},
                     {"n1", "eth1", parse_ipv4("10.1.9.2")}}};
  Steering steering{config, {}};

  [[nodiscard]] std::string courses() const {
    std::string text;
    for (const auto& [flow, course] : steering.courses()) {
      text += to_text(course.via) + (course.mirror ? " and " + to_text(*course.mirror) : "") +
              (course.beacons ? " with beacons" : "");
    }
    return text;
  }

  std::string after(int tick, std::string_view payload, int epoch = 1) {
    steering.follow(command(tick, payload, epoch), {});
    return courses();
  }
};

constexpr std::string_view job_ends = R"("status":{"job":"j","state":"CANCELLED"})";

BOOST_FIXTURE_TEST_SUITE(gateway, Router)

BOOST_AUTO_TEST_CASE(both_queues_are_fed_from_dual_write_until_release) {
  BOOST_TEST(after(1, place(1, flow_spec, "n0")) == "10.1.0.2");
  BOOST_TEST(after(2, step("PRECOPY", 2)) == "10.1.0.2");
  BOOST_TEST(after(3, step("DUAL_WRITE", 2)) == "10.1.0.2 and 10.1.1.2");
  BOOST_TEST(after(4, step("CUTOVER", 2)) == "10.1.1.2 and 10.1.0.2 with beacons");
  BOOST_TEST(after(5, step("RELEASE", 2)) == "10.1.1.2");
  BOOST_TEST(after(6, job_ends) == "");
}

BOOST_AUTO_TEST_CASE(an_abort_puts_the_old_path_back_even_after_the_switch) {
  after(4, step("CUTOVER", 2));
  BOOST_TEST(after(5, step("ABORT", 2)) == "10.1.0.2");
}

BOOST_AUTO_TEST_CASE(the_order_in_which_partitions_are_read_does_not_matter) {
  const std::vector<std::string> story{place(1, flow_spec, "n0"), step("DUAL_WRITE", 1),
                                       step("CUTOVER", 1), step("RELEASE", 1),
                                       std::string{job_ends}};
  for (const auto& [count, expected] : {std::pair{4, "10.1.1.2"}, std::pair{5, ""}}) {
    std::array order{0, 1, 2, 3, 4};
    do {
      Router router;
      std::for_each_n(order.begin(), count, [&](int index) {
        router.after(index + 1, story.at(static_cast<std::size_t>(index)));
      });
      BOOST_TEST(router.courses() == expected);
    } while (std::next_permutation(order.begin(), order.begin() + count));
  }
}

BOOST_AUTO_TEST_CASE(older_epochs_and_attempts_move_nothing_and_a_resize_frees_the_address) {
  after(1, place(2, flow_spec, "n0"), 2);
  BOOST_TEST(after(2, place(3), 1) == "10.1.0.2");
  BOOST_TEST(after(3, place(1), 2) == "10.1.0.2");
  BOOST_TEST(after(4, R"("release":{"job":"j","attempt":2,"cause":"RESIZED"})", 2) == "");
}

BOOST_AUTO_TEST_CASE(a_mirror_that_nothing_ends_expires_soon_only_before_the_switch) {
  after(3, step("DUAL_WRITE", 2));
  steering.expire(WallTime{longest_trial});
  BOOST_TEST(courses() == "10.1.0.2");
  after(4, step("CUTOVER", 2));
  steering.expire(WallTime{longest_mirror - Duration{1}});
  BOOST_TEST(courses() == "10.1.1.2 and 10.1.0.2");
  steering.expire(WallTime{longest_mirror});
  BOOST_TEST(courses() == "10.1.1.2");
}

BOOST_AUTO_TEST_CASE(replace_has_no_mirror_and_a_link_may_have_its_own_route) {
  const std::string spec = R"("spec":"{\"flow\":\"10.9.0.5\",\"cutover\":\"replace\"}")";
  BOOST_TEST(after(1, step("DUAL_WRITE", 1, "n0", "n1", spec)) == "10.1.0.2");
  BOOST_TEST(after(2, step("CUTOVER", 1, "n0", "n1", spec)) == "10.1.1.2");
  BOOST_TEST(after(3, place(2, R"("links":["eth1"],)" + spec)) == "10.1.9.2");
}

BOOST_AUTO_TEST_CASE(a_later_job_gets_an_address_only_once_the_first_has_ended) {
  after(1, place(1, flow_spec, "n0"));
  BOOST_CHECK_THROW(after(2, place(1, flow_spec, "n1", "k")), std::runtime_error);
  BOOST_TEST(courses() == "10.1.0.2");
  BOOST_TEST(after(3, job_ends) == "10.1.1.2");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace weir::agent
