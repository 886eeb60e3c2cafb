#include "codec/resource_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "codec/quantity.hpp"
#include "codec/text.hpp"
#include "core/model/limits.hpp"

namespace weir {
namespace {

std::optional<CardKind> accelerator_named(std::string_view name) {
  for (const CardKind kind : accelerator_kinds) {
    if (name == to_text(kind)) {
      return kind;
    }
  }
  return std::nullopt;
}

void read_host_resource(const std::string& name, std::string_view text, const Field& field,
                        HostResources& host) {
  if (name == "cpu") {
    host.cpu = parse_milli(text, field);
  } else if (name == "memory") {
    host.memory = parse_bytes(text, field);
  } else if (const Milli amount = parse_milli(text, field)) {
    host.named.emplace(name, amount);
  }
}

Milli read_cards(std::string_view text, const Field& field) {
  const Milli cards = parse_milli(text, field);
  if (cards > whole_card && cards.count % whole_card.count != 0) {
    field.refuse(in_quotes(text) +
                 " is neither a share of one card (under 1) nor a whole number of cards");
  }
  if (cards > whole_card * limits::cards_per_node) {
    field.refuse(fmt::format("{} is more than the {} cards that a node may have", in_quotes(text),
                             limits::cards_per_node));
  }
  return cards;
}

std::int64_t read_queues(std::string_view text, const Field& field) {
  const Milli queues = parse_milli(text, field);
  if (queues.count % 1000 != 0 || queues.count / 1000 > limits::queues_per_card) {
    field.refuse(fmt::format("{} is not a whole number from 0 to {}", in_quotes(text),
                             limits::queues_per_card));
  }
  return queues.count / 1000;
}

}  // namespace

HostResources read_node_resources(const ResourceList& list, const Field& field) {
  check_entries(list.size(), limits::entries_per_list, field);
  HostResources host;
  for (const auto& [name, text] : list) {
    required_name(name, field);
    const Field entry = field.member(name);
    if (name == "bandwidth") {
      entry.refuse("a node's bandwidth is that of its links: list them under 'links'");
    }
    if (accelerator_named(name) || name == "gpu_memory" || name == "queues") {
      entry.refuse(
          "this comes from a node's cards: list each one under 'cards', with its kind, "
          "memory and queues");
    }
    read_host_resource(name, text, entry, host);
  }
  return host;
}

Resources read_task_resources(const ResourceList& list, const Field& field) {
  check_entries(list.size(), limits::entries_per_list, field);
  Resources resources;
  for (const auto& [name, text] : list) {
    required_name(name, field);
    const Field entry = field.member(name);
    if (const std::optional<CardKind> kind = accelerator_named(name)) {
      resources.of(*kind) = read_cards(text, entry);
    } else if (name == "gpu_memory") {
      resources.gpu_memory = parse_bytes(text, entry);
    } else if (name == "queues") {
      resources.queues = read_queues(text, entry);
    } else if (name == "bandwidth") {
      resources.bandwidth = parse_rate(text, entry);
    } else {
      read_host_resource(name, text, entry, resources.host);
    }
  }
  return resources;
}

Sum parse_amount(std::string_view resource, std::string_view text, const Field& field) {
  if (resource == "memory" || resource == "gpu_memory") {
    return parse_bytes(text, field).count;
  }
  if (resource == "bandwidth") {
    return parse_rate(text, field).count;
  }
  const std::int64_t thousandths = parse_milli(text, field).count;
  if (resource != "queues") {
    return thousandths;
  }
  if (thousandths % 1000 != 0) {
    field.refuse(in_quotes(text) + " is not a whole number of queues");
  }
  return thousandths / 1000;
}

std::string exact_amount_text(std::string_view resource, Sum amount) {
  const auto count =
      static_cast<std::int64_t>(std::min<Sum>(amount, std::numeric_limits<std::int64_t>::max()));
  if (resource == "memory" || resource == "gpu_memory") {
    return quantity_text(Bytes{count});
  }
  if (resource == "bandwidth") {
    return quantity_text(BitsPerSecond{count});
  }
  return resource == "queues" ? std::to_string(count) : decimal_text(Milli{count});
}

ResourceList list_resources(const Resources& resources) {
  ResourceList list;
  const auto add = [&](const std::string& name, auto amount) {
    if (amount) {
      list.emplace(name, quantity_text(amount));
    }
  };
  add("cpu", resources.host.cpu);
  add("memory", resources.host.memory);
  add("gpu_memory", resources.gpu_memory);
  add("queues", Milli{resources.queues * 1000});
  add("bandwidth", resources.bandwidth);
  for (const auto& [name, amount] : resources.host.named) {
    add(name, amount);
  }
  for (const CardKind kind : accelerator_kinds) {
    if (const Milli cards = resources.of(kind)) {
      list.emplace(to_text(kind), decimal_text(cards));
    }
  }
  return list;
}

}  // namespace weir
