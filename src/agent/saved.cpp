#include "agent/saved.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

// The members' names and the enumerations' numbers are the format. tests/agent/state_1.json holds
// them to it.
namespace nlohmann {

template <typename Value>
struct adl_serializer<std::optional<Value>> {
  static void to_json(json& out, const std::optional<Value>& value) {
    out = value ? json(*value) : json();
  }
  static void from_json(const json& in, std::optional<Value>& value) {
    value = in.is_null() ? std::nullopt : std::optional{in.get<Value>()};
  }
};

template <typename Unit>
struct adl_serializer<weir::Amount<Unit>> {
  static void to_json(json& out, weir::Amount<Unit> amount) { out = amount.count; }
  static void from_json(const json& in, weir::Amount<Unit>& amount) { in.get_to(amount.count); }
};

template <>
struct adl_serializer<weir::WallTime> {
  static void to_json(json& out, weir::WallTime time) { out = time.time_since_epoch().count(); }
  static void from_json(const json& in, weir::WallTime& time) {
    time = weir::WallTime{weir::Duration{in.get<std::int64_t>()}};
  }
};

template <>
struct adl_serializer<weir::agent::Ipv4> {
  static void to_json(json& out, weir::agent::Ipv4 address) { out = to_text(address); }
  static void from_json(const json& in, weir::agent::Ipv4& address) {
    address = weir::agent::parse_ipv4(in.get<std::string>());
  }
};

template <>
struct adl_serializer<weir::PublishedDecision> {
  static void to_json(json& out, const weir::PublishedDecision& command) {
    out = json::parse(encode_decision(command.header, command.decision, weir::Format::json));
  }
  static void from_json(const json& in, weir::PublishedDecision& command) {
    command = weir::decode_decision(in.dump(), weir::Format::json);
    if (!is_command(command.decision)) {
      throw std::runtime_error("a decision in it is no command");
    }
  }
};

}  // namespace nlohmann

namespace weir {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(JobKey, name, run)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DecisionId, tick, index)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReportedTask, job, task, attempt, ended, error)

}  // namespace weir

namespace weir::agent {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskKey, job, task)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Flow, address, mirrored)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VirtualFunction, parent, index, address, interface)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RateLimit, interface, link, rate, priority)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Copy, origin, number, flow, cgroup, rates, functions, stage,
                                   leaving, discarded)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TaskRecord, attempt, released, aborted, copies, commands,
                                   failure, answers, busy, ended)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RosterState, epoch, last_number, tasks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Course, via, mirror, beacons, switched)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Claim, flow, first, last, course, since, epoch, attempt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gpu, index, uuid, model, memory, pcie, numa, lost)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Saved, shard, node, boot, positions, roster, claims, gpus)

std::string encode_saved(const Saved& saved) {
  nlohmann::json json = saved;
  json["format"] = saved_format;
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

Saved decode_saved(std::string_view text) {
  try {
    const auto json = nlohmann::json::parse(text);
    if (const int format = json.at("format"); format != saved_format) {
      throw std::runtime_error(fmt::format("it has format {}, from a newer agent", format));
    }
    return json.get<Saved>();
  } catch (const nlohmann::json::exception& error) {
    throw std::runtime_error(fmt::format("it is damaged: {}", error.what()));
  }
}

}  // namespace weir::agent
