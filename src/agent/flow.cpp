#include "agent/flow.hpp"

#include <absl/strings/numbers.h>
#include <arpa/inet.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <array>

#include "codec/field.hpp"
#include "codec/text.hpp"

namespace weir::agent {
namespace {

constexpr int address_bits = 32;
constexpr auto cutover_methods = std::to_array<std::string_view>({"mirror", "replace"});

std::string text_in(const nlohmann::json& spec, const char* key, const char* usual) {
  const auto found = spec.find(key);
  return found == spec.end()  ? usual
         : found->is_string() ? found->get<std::string>()
                              : found->type_name();
}

}  // namespace

bool Subnet::holds(Ipv4 address) const {
  return (std::uint64_t{address.bits ^ first.bits} >> (address_bits - length)) == 0;
}

Ipv4 parse_ipv4(std::string_view text) {
  in_addr address{};
  if (!is_printable(text) || inet_pton(AF_INET, std::string{text}.c_str(), &address) != 1) {
    Field{}.refuse(in_quotes(text) + " is not an IPv4 address, such as 10.9.0.5");
  }
  return {ntohl(address.s_addr)};
}

Subnet parse_subnet(std::string_view text) {
  const std::size_t slash = text.find('/');
  int length = 0;
  if (slash == std::string_view::npos ||
      !absl::SimpleAtoi(std::string{text.substr(slash + 1)}, &length) || length < 1 ||
      length > address_bits) {
    Field{}.refuse(in_quotes(text) + " is not a range of IPv4 addresses, such as 10.9.0.0/24");
  }
  return {parse_ipv4(text.substr(0, slash)), length};
}

std::string to_text(Ipv4 address) {
  const in_addr raw{htonl(address.bits)};
  std::array<char, INET_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET, &raw, text.data(), text.size());
}

std::string to_text(const Subnet& subnet) {
  return fmt::format("{}/{}", to_text(subnet.first), subnet.length);
}

std::optional<Flow> flow_of(const JobSpec& job, std::int32_t task,
                            const std::optional<Subnet>& allowed) {
  const auto spec = nlohmann::json::parse(job.spec, nullptr, false);
  if (!spec.contains("flow")) {
    return std::nullopt;
  }
  Flow flow;
  try {
    flow.address = {parse_ipv4(text_in(spec, "flow", "")).bits + static_cast<std::uint32_t>(task)};
    flow.mirrored = chosen(text_in(spec, "cutover", "mirror"), cutover_methods, {}) == 0;
  } catch (const BadField& bad) {
    throw std::runtime_error(fmt::format("the spec's flow: {}", bad.what()));
  }
  if (!allowed || !allowed->holds(flow.address)) {
    throw std::runtime_error(
        fmt::format("the spec's flow {} is outside the agent's flows.addresses ({})",
                    to_text(flow.address), allowed ? to_text(*allowed) : "not set"));
  }
  return flow;
}

}  // namespace weir::agent
