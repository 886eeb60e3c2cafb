#include "sim/trace.hpp"

#include <boost/test/unit_test.hpp>

#include "codec/config.hpp"

namespace weir {
BOOST_AUTO_TEST_SUITE(trace)

namespace {

using namespace std::chrono_literals;

constexpr const char* node_header = "sn,cpu_milli,memory_mib,gpu,model\n";
constexpr const char* pod_header =
    "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,"
    "scheduled_time\n";

std::string error_of(const auto& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string node_error(const std::string& text) {
  return error_of([&] { read_nodes("n.csv", text); });
}

std::string node_row_error(const std::string& rows) {
  return node_error(node_header + rows);
}

std::string pod_row_error(const std::string& rows) {
  return error_of([&] { read_pods("p.csv", pod_header + rows, PodTimes::required); });
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_node_gets_a_card_for_each_gpu) {
  const auto nodes = read_nodes("n.csv", std::string(node_header) + "a,64000,2,2,T4\nb,500,1,0,\n");
  const NodeSpec first{.name = "a",
                       .cluster = "default",
                       .resources = {.cpu = {64'000}, .memory = {2'097'152}},
                       .cards = {{.name = "gpu0", .model = "T4"}, {.name = "gpu1", .model = "T4"}}};
  BOOST_REQUIRE_EQUAL(nodes.size(), 2U);
  BOOST_CHECK(*nodes[0] == first);
  BOOST_CHECK(nodes[1]->cards.empty());
  BOOST_CHECK_EQUAL(gpu_capacity(nodes).count, 2000);
}

BOOST_AUTO_TEST_CASE(a_pod_runs_from_its_start_or_else_from_its_creation) {
  const auto pods = read_pods(
      "p.csv", std::string(pod_header) + "a,1,1,1,460,V100|t4|V100,10,100,30\nb,1,1,4,1000,,5,25,",
      PodTimes::required);
  BOOST_REQUIRE_EQUAL(pods.size(), 2U);
  BOOST_CHECK_EQUAL(pods[0].gpu().count, 460);
  BOOST_CHECK((pods[0].demand.models == std::vector<std::string>{"T4", "V100"}));
  BOOST_CHECK(pods[0].arrival == 10s && pods[0].runtime == 70s);
  BOOST_CHECK_EQUAL(pods[1].gpu().count, 4000);
  BOOST_CHECK(pods[1].demand.models.empty());
  BOOST_CHECK(pods[1].arrival == 5s && pods[1].runtime == 20s);
}

BOOST_AUTO_TEST_CASE(a_list_as_people_save_it_reads_like_a_clean_one) {
  const NodeSpec clean = *read_nodes("n.csv", std::string(node_header) + "a,8000,64,2,T4\n").at(0);
  for (const char* text : {
           "sn,cpu_milli,memory_mib,gpu,model\r\na,8000,64,2,T4\r\n",
           "sn,cpu_milli,memory_mib,gpu,model\ra,8000,64,2,T4",
           "sn;cpu_milli;memory_mib;gpu;model\na;8000;64;2;T4\n",
           "sn\tcpu_milli\tmemory_mib\tgpu\tmodel\na\t8000\t64\t2\tT4\n",
           "Fleet, March\n\nSN, CPU Milli, Memory_MiB, GPU, Model\n\n a , 8000, 64, 2, t4\n,,,,\n ",
           ",model,gpu,note,sn,cpu_milli,memory_mib,\n0,\"T4\",2.0,\"x,\ny\",a,8000,64,\n",
       }) {
    const auto nodes = read_nodes("n.csv", text);
    BOOST_CHECK_MESSAGE(nodes.size() == 1 && *nodes[0] == clean, text);
  }
}

BOOST_AUTO_TEST_CASE(a_bad_number_is_refused_with_its_line_and_column) {
  for (const std::string cell : {"two", "", "-1", "257", "2.5", "2.000", "99999999999999999999"}) {
    BOOST_CHECK_EQUAL(
        node_row_error("a,1,1,1,\"T\n4\"\r\n\r\nb,1,1," + cell + ",T4\n"),
        "n.csv:5: gpu: '" + cell + "' is not a whole number from 0 to 256, in plain digits");
  }
}

BOOST_AUTO_TEST_CASE(a_message_holds_no_control_character) {
  BOOST_CHECK_EQUAL(node_row_error("\x1b[2J,1,1,1,T4\n\x1b[2J,1,1,1,T4\n"),
                    R"(n.csv:3: sn: '\u001b[2J' is also on line 2)");
}

BOOST_AUTO_TEST_CASE(a_broken_table_is_refused) {
  BOOST_CHECK_EQUAL(node_row_error("a,1,1\n"), "n.csv:2: the row has 3 cells, and the header 5");
  BOOST_CHECK_EQUAL(node_row_error("a,64,000,1,1,T4\n"),
                    "n.csv:2: the row has 6 cells, and the header 5");
  BOOST_CHECK_EQUAL(node_row_error("a,1,1,1,\"T4\nb,1,1,1,T4\n"),
                    "n.csv:2: a quote is misplaced or left open");
  BOOST_CHECK_EQUAL(node_row_error("a,1,1,1,\"T4\n\n"),
                    "n.csv:2: a quote is misplaced or left open");
  BOOST_CHECK_EQUAL(node_row_error(std::string(70'000, 'x')),
                    "n.csv:2: the row is over 65536 bytes long; is a quote left open?");
  BOOST_CHECK_EQUAL(node_row_error("a,1,1,0,\n"), "n.csv:2: gpu: the list has no node with a GPU");
  BOOST_CHECK_EQUAL(node_row_error(",1,1,1,T4\n"), "n.csv:2: sn: a node needs a name");
  BOOST_CHECK(node_row_error("a,1,1,1,T4\nTotal,1,1,1,\n").starts_with("n.csv:3: sn: this looks"));
}

BOOST_AUTO_TEST_CASE(a_bad_header_is_refused) {
  BOOST_CHECK_EQUAL(node_error("sn,cpu_milli,gpu\n"),
                    "n.csv:1: memory_mib: the header has no such column");
  BOOST_CHECK_EQUAL(node_error("sn,cpu_milli,gpu,GPU\n"),
                    R"(n.csv:1: 'gpu': the header has this column twice)");
  BOOST_CHECK_EQUAL(node_error(pod_header),
                    "n.csv:1: sn: the header has no such column; this looks like a pod list");
  BOOST_CHECK(node_error("").starts_with("n.csv:1: cpu_milli: no header"));
  BOOST_CHECK(node_error(std::string("a,1,1,1,T4\n") + node_header + "b,1,1,1,T4\n")
                  .starts_with("n.csv:1: cpu_milli: no such column"));
}

BOOST_AUTO_TEST_CASE(a_pod_that_contradicts_itself_is_refused) {
  BOOST_CHECK(pod_row_error("a,1,1,2,500,,0,1,0").starts_with("p.csv:2: gpu_milli: must be 1000"));
  BOOST_CHECK(pod_row_error("a,1,1,0,500,,0,1,0").starts_with("p.csv:2: gpu_milli: is 500 while"));
  BOOST_CHECK(pod_row_error("a,1,1,1,0,,0,1,0").starts_with("p.csv:2: gpu_milli: is 0 while"));
  BOOST_CHECK_EQUAL(pod_row_error("a,1,1,0,0,,0,5,9"),
                    "p.csv:2: deletion_time: is before scheduled_time");
  BOOST_CHECK_EQUAL(pod_row_error(""), "p.csv:1: the list has no pods");
}

BOOST_AUTO_TEST_CASE(a_list_without_times_serves_only_a_fill) {
  const std::string text = "name,cpu_milli,memory_mib,num_gpu,gpu_milli\na,1,1,1,1000\n";
  BOOST_CHECK_EQUAL(read_pods("p.csv", text, PodTimes::ignored).size(), 1U);
  BOOST_CHECK_EQUAL(error_of([&] { read_pods("p.csv", text, PodTimes::required); }),
                    "p.csv:1: creation_time: the header has no such column; run a list without "
                    "times with --fill 1.3");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace weir
