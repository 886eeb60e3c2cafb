// The node and pod lists of Alibaba's 2023 GPU trace, read into the model.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/topology.hpp"

namespace weir {

inline constexpr std::size_t max_trace_bytes = std::size_t{256} * 1024 * 1024;
inline constexpr std::size_t max_trace_nodes = 100'000;
/// Of a list, and of a fill that is drawn from it.
inline constexpr std::size_t max_trace_pods = 1'000'000;

using TraceNodes = std::vector<std::shared_ptr<const NodeSpec>>;

struct Pod {
  Demand demand;
  Duration arrival{};  // From the start of the trace.
  Duration runtime{};

  [[nodiscard]] Milli gpu() const { return demand.resources.of(CardKind::gpu); }
};

enum class PodTimes : bool { ignored, required };

class CsvTable;
/// Adds to a node what further columns of its row say.
using NodeFitter = std::function<void(const CsvTable&, NodeSpec&)>;

// `file` names the text in messages. Both throw InputError, also for a list with no rows.
TraceNodes read_nodes(const std::string& file, std::string_view text, const NodeFitter& fit = {});
std::vector<Pod> read_pods(const std::string& file, std::string_view text, PodTimes times);

Milli gpu_capacity(const TraceNodes& nodes);

}  // namespace weir
