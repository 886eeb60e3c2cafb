#include "core/model/amounts.hpp"

#include <algorithm>
#include <limits>

namespace weir {

Amounts amounts_of(const Resources& resources) {
  Amounts amounts;
  const auto put = [&](std::string_view name, Sum amount) {
    if (amount != 0) {
      amounts.emplace(name, amount);
    }
  };
  for (const CardKind kind : accelerator_kinds) {
    put(to_text(kind), resources.of(kind).count);
  }
  const std::int64_t gpus = resources.of(CardKind::gpu).count / whole_card.count;
  put("gpu_memory", Sum{resources.gpu_memory.count} * std::max<std::int64_t>(gpus, 1));
  put("queues", resources.queues);
  put("bandwidth", resources.bandwidth.count);
  put("cpu", resources.host.cpu.count);
  put("memory", resources.host.memory.count);
  for (const auto& [name, amount] : resources.host.named) {
    put(name, amount.count);
  }
  return amounts;
}

void add(Amounts& sum, const Amounts& part, std::int64_t times) {
  for (const auto& [name, amount] : part) {
    const auto entry = sum.try_emplace(name, 0).first;
    entry->second += amount * times;
    if (entry->second == 0) {
      sum.erase(entry);
    }
  }
}

std::int64_t units_in_one(std::string_view resource) {
  const bool whole = resource == "memory" || resource == "gpu_memory" || resource == "bandwidth" ||
                     resource == "queues";
  return whole ? 1 : whole_card.count;
}

bool is_accelerator(std::string_view resource) {
  return std::ranges::any_of(accelerator_kinds,
                             [&](CardKind kind) { return to_text(kind) == resource; });
}

std::string amount_text(std::string_view resource, Sum amount) {
  const auto count =
      static_cast<std::int64_t>(std::min<Sum>(amount, std::numeric_limits<std::int64_t>::max()));
  if (resource == "memory" || resource == "gpu_memory") {
    return to_text(Bytes{count});
  }
  if (resource == "bandwidth") {
    return to_text(BitsPerSecond{count});
  }
  return resource == "queues" ? std::to_string(count) : to_text(Milli{count});
}

std::string amount_with_name(std::string_view resource, Sum amount) {
  const bool measured = units_in_one(resource) == 1 && resource != "queues";
  return amount_text(resource, amount).append(measured ? " of " : " ").append(resource);
}

}  // namespace weir
