// For scripts/bench: how tightly each policy packs Alibaba's 2023 trace and mixes made from it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "connectors/file/input_file.hpp"
#include "sim/simulation.hpp"
#include "tests/bench/rig.hpp"

namespace weir::bench {
namespace {

using Pods = std::vector<Pod>;
using Hours = std::chrono::duration<double, std::ratio<3600>>;

constexpr std::array<std::string_view, 4> policies{"packing", "fgd", "water-filling", "best-fit"};
constexpr std::array<std::string_view, 6> lists{"default",   "gpushare100", "gpushare40",
                                                "gpuspec33", "multigpu50",  "cpu250"};
constexpr double fill = 1.3;

template <typename Edit>
TraceNodes edited(TraceNodes nodes, Edit edit) {
  for (auto& node : nodes) {
    NodeSpec changed = *node;
    edit(changed);
    node = std::make_shared<const NodeSpec>(std::move(changed));
  }
  return nodes;
}

template <typename Amount>
void scale(Amount& amount, double factor) {
  amount.count = std::llround(amount.real() * factor);
}

class Suite {
 public:
  Suite(std::string folder, std::uint64_t seeds) : folder_(std::move(folder)), seeds_(seeds) {
    InputFile file(folder_ + "/openb_node_list_gpu_node.csv");
    nodes_ = read_nodes(file.name(), file.read_all(max_trace_bytes));
  }

  void published() const {
    for (const std::string_view list : lists) {
      fills(list, nodes_,
            [&, pods = read(list)](std::uint64_t seed) { return draw(pods, nodes_, seed); });
    }
  }

  /// No constant of the policy was chosen by these.
  void held_out() const {
    const auto each_pod = [&](std::string_view name, const TraceNodes& nodes, auto edit) {
      fills(name, nodes, [&, pods = read("default")](std::uint64_t seed) {
        Pods drawn = draw(pods, nodes, seed);
        PortableRandom random(seed, 1, 0);
        for (Pod& pod : drawn) {
          edit(pod.demand.resources, random);
        }
        return drawn;
      });
    };
    const auto is_small = [](const Resources& pod) {
      return pod.of(CardKind::gpu) < whole_card * 4;
    };
    each_pod("more-cpu", nodes_,
             [&](Resources& pod, auto&) { scale(pod.host.cpu, is_small(pod) ? 1.25 : 1); });
    each_pod("more-memory", nodes_,
             [&](Resources& pod, auto&) { scale(pod.host.memory, is_small(pod) ? 1.9 : 1); });
    each_pod("all-distinct", nodes_, [&](Resources& pod, PortableRandom& random) {
      const auto jitter = [&] { return is_small(pod) ? 0.8 + (0.4 * random.unit()) : 1; };
      scale(pod.host.cpu, jitter());
      scale(pod.host.memory, jitter());
      if (Milli& share = pod.of(CardKind::gpu); share < whole_card) {
        scale(share, jitter());
        share = std::min(share, whole_card);
      }
    });
    each_pod("bandwidth", edited(nodes_, add_link), [&](Resources& pod, PortableRandom& random) {
      constexpr std::array<std::int64_t, 4> megabits_a_milli{0, 6, 12, 30};
      pod.bandwidth = {pod.of(CardKind::gpu).count * 1'000'000 *
                       megabits_a_milli.at(random.below(is_small(pod) ? 4 : 3))};
    });
    each_pod("16-card-nodes", edited(nodes_, double_if_large), [](Resources&, auto&) {});
    const auto name = [](NodeSpec& node) { node.labels["host"] = node.name; };
    each_pod("named-nodes", edited(nodes_, name), [](Resources&, auto&) {});
    drift("drift-up", {"gpushare100", "default", "multigpu50"});
    drift("drift-down", {"multigpu50", "default", "gpushare100"});
  }

  /// Prints the allocation while pods arrive, then the mean wait of 8-GPU pods in hours.
  void departures() const {
    TraceNodes some;
    for (std::size_t index = 0; index < nodes_.size(); index += 12) {
      some.push_back(nodes_[index]);
    }
    for (const std::string_view list : {"default", "multigpu50", "cpu250", "gpushare40"}) {
      timed(
          list,
          [&, pods = read(list)](std::uint64_t seed) {
            return Simulation{some, churn(pods, some, seed)};
          },
          seeds_);
    }
    TraceNodes largest;
    std::ranges::copy_if(nodes_, std::back_inserter(largest),
                         [](const auto& node) { return node->cards.front().model == "G3"; });
    timed(
        "own-times",
        [&, pods = read("default", PodTimes::required)](std::uint64_t seed) {
          return Simulation{
              {largest.begin(), largest.begin() + 3 + static_cast<std::ptrdiff_t>(seed)}, pods};
        },
        std::min<std::uint64_t>(seeds_, 3));
  }

 private:
  [[nodiscard]] Pods read(std::string_view list, PodTimes times = PodTimes::ignored) const {
    InputFile file(fmt::format("{}/openb_pod_list_{}.csv", folder_, list));
    return read_pods(file.name(), file.read_all(max_trace_bytes), times);
  }

  static Pods draw(const Pods& pods, const TraceNodes& nodes, std::uint64_t seed,
                   double part = fill) {
    return draw_fill("the list", pods, {std::llround(gpu_capacity(nodes).real() * part)}, seed);
  }

  static void add_link(NodeSpec& node) {
    node.links = {{"eth0", {12'500'000'000 * std::ssize(node.cards)}}};
    for (CardSpec& card : node.cards) {
      card.path = {"eth0"};
    }
  }

  static void double_if_large(NodeSpec& node) {
    if (node.cards.size() == cards_per_node) {
      node.resources = {node.resources.cpu * 2, node.resources.memory * 2};
      for (std::size_t card = 0; card < cards_per_node; ++card) {
        node.cards.push_back(
            {.name = fmt::format("more{}", card), .model = node.cards[card].model});
      }
    }
  }

  /// A third of the capacity comes from each list in turn, and the rest from the last.
  void drift(std::string_view name, const std::array<std::string_view, 3>& from) const {
    fills(name, nodes_, [&](std::uint64_t seed) {
      Pods all;
      for (const std::string_view list : from) {
        std::ranges::move(draw(read(list), nodes_, seed, list == from.back() ? 0.4 : 1.0 / 3),
                          std::back_inserter(all));
      }
      return all;
    });
  }

  /// For 10 hours, at random times, pods that run for an hour on average ask for 95% of the GPUs.
  static Pods churn(Pods pods, const TraceNodes& nodes, std::uint64_t seed) {
    constexpr double hours = 10;
    PortableRandom random(seed, 2, 0);
    pods = draw(pods, nodes, seed, 0.95 * hours);
    for (Pod& pod : pods) {
      pod.arrival = std::chrono::round<std::chrono::seconds>(Hours{hours * random.unit()});
      pod.runtime = std::chrono::ceil<std::chrono::seconds>(Hours{random.exponential(1)});
    }
    return pods;
  }

  template <typename Draw>
  void fills(std::string_view name, const TraceNodes& nodes, const Draw& pods_for) const {
    std::array<double, policies.size()> means{};
    for (std::uint64_t seed = 1; seed <= seeds_; ++seed) {
      Simulation simulation{nodes, pods_for(seed)};
      // Pods that arrive after the capacity is reached change no figure.
      Milli arrived;
      std::erase_if(simulation.pods, [&, capacity = gpu_capacity(nodes)](const Pod& pod) {
        return std::exchange(arrived, arrived + pod.gpu()) >= capacity;
      });
      for (std::size_t index = 0; index < policies.size(); ++index) {
        simulation.policy.placement.policy = policies.at(index);
        means.at(index) += 100 * run_fill(simulation).allocation / static_cast<double>(seeds_);
      }
    }
    fmt::print("{} {:.2f}\n", name, fmt::join(means, " "));
    std::fflush(stdout);
  }

  template <typename Make>
  static void timed(std::string_view name, const Make& make, std::uint64_t runs) {
    std::array<double, policies.size()> allocation{};
    std::array<double, policies.size()> wait{};
    for (std::uint64_t seed = 1; seed <= runs; ++seed) {
      Simulation simulation = make(seed);
      for (std::size_t index = 0; index < policies.size(); ++index) {
        simulation.policy.placement.policy = policies.at(index);
        TimedResult result = run_timed(simulation);
        const std::vector<Duration>& waits = result.waits_by_gpus[cards_per_node];
        verify(!waits.empty(), "no pod of 8 GPUs ran");
        allocation.at(index) += 100 * result.arriving_allocation / static_cast<double>(runs);
        wait.at(index) += Hours{std::reduce(waits.begin(), waits.end())}.count() /
                          static_cast<double>(waits.size() * runs);
      }
    }
    fmt::print("{} {:.2f} {:.3f}\n", name, fmt::join(allocation, " "), fmt::join(wait, " "));
    std::fflush(stdout);
  }

  std::string folder_;
  std::uint64_t seeds_;
  TraceNodes nodes_;
};

void measure(const std::vector<std::string>& words) {
  const Suite suite(words[1], std::stoull(words[2]));
  if (words[0] == "published") {
    suite.published();
  } else if (words[0] == "held-out") {
    suite.held_out();
  } else {
    suite.departures();
  }
}

}  // namespace
}  // namespace weir::bench

int main(int argc, char** argv) {
  return weir::bench::run_main(argc, argv, 3, "published|held-out|departures TRACES SEEDS",
                               weir::bench::measure);
}
