#include "codec/sample_decoder.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <tuple>

#include "codec/time.hpp"
#include "codec/wire.hpp"
#include "core/model/limits.hpp"
#include "weir/v1/events.pb.h"

namespace weir {
namespace {

/// The size of a record is the only bound on a report of many shared links, or of many tasks.
constexpr std::size_t unlimited = limits::record_bytes;

// The parts of a sample as they were sent, whichever way they were parsed.

struct SentLink {
  std::string_view name;
  std::optional<double> used_bps;
  std::optional<double> rx_bps;
  std::optional<double> tx_bps;
  std::optional<double> loss;
  std::optional<double> delay_ms;
  std::optional<bool> healthy;
  std::optional<double> queue_bytes;
};

struct SentCard {
  std::string_view name;
  std::optional<double> utilization;
  std::optional<bool> healthy;
};

struct SentUsage {
  std::optional<double> cpu;
  std::optional<double> memory;
};

struct SentTask {
  std::string_view job;
  std::string_view run;
  std::int32_t task = 0;
  std::optional<double> used_bps;
};

std::int64_t read_amount(double value, double scale, const Field& field) {
  return std::llround(checked_number(value, limits::quantity, field) * scale);
}

LinkSample read_link_sample(const SentLink& in, const Field& field) {
  LinkSample link{.name = required_name(in.name, field.member("name")), .healthy = in.healthy};
  const auto count_rate = [&](std::optional<double> rate, std::string_view name) {
    if (rate) {
      const BitsPerSecond used{read_amount(*rate, 1, field.member(name))};
      link.used = std::max(link.used.value_or(used), used);
    }
  };
  count_rate(in.used_bps, "used_bps");
  count_rate(in.rx_bps, "rx_bps");
  count_rate(in.tx_bps, "tx_bps");
  if (in.loss) {
    link.loss = checked_fraction(*in.loss, field.member("loss"));
  }
  if (in.delay_ms) {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    const double most = Milliseconds{longest_duration}.count();
    link.delay = std::chrono::round<Duration>(
        Milliseconds{checked_number(*in.delay_ms, most, field.member("delay_ms"))});
  }
  if (in.queue_bytes) {
    link.queue = Bytes{read_amount(*in.queue_bytes, 1, field.member("queue_bytes"))};
  }
  return link;
}

CardSample read_card_sample(const SentCard& in, const Field& field) {
  CardSample card{.name = required_name(in.name, field.member("name")), .healthy = in.healthy};
  if (in.utilization) {
    card.utilization = checked_fraction(*in.utilization, field.member("utilization"));
  }
  return card;
}

TaskSample read_task(const SentTask& in, const Field& field) {
  TaskSample task{
      .job = {required_name(in.job, field.member("job")),
              optional_name(in.run, field.member("run"))},
      .task = checked_integer(in.task, 0, limits::tasks_per_job - 1, field.member("task"))};
  if (in.used_bps) {
    task.used = BitsPerSecond{read_amount(*in.used_bps, 1, field.member("used_bps"))};
  }
  return task;
}

void read_usage(const SentUsage& in, const Field& field, Sample& sample) {
  if (in.cpu) {
    sample.cpu_used = Milli{read_amount(*in.cpu, 1000, field.member("cpu"))};
  }
  if (in.memory) {
    sample.memory_used = Bytes{read_amount(*in.memory, 1, field.member("memory"))};
  }
}

Pressure read_pressure(const Pressure& in, const Field& field) {
  const auto read = [&](std::optional<double> value, std::string_view name) {
    return value ? std::optional{checked_fraction(*value, field.member(name))} : std::nullopt;
  };
  return {read(in.cpu, "cpu"), read(in.memory, "memory"), read(in.io, "io")};
}

void check_unique_parts(const Sample& sample, const Field& field) {
  check_unique_names(sample.links, field, "links");
  check_unique_names(sample.cards, field, "cards");
  const auto key_of = [](const TaskSample& task) {
    return std::tuple{task.task, std::string_view{task.job.name}, std::string_view{task.job.run}};
  };
  if (const std::optional<std::size_t> index = find_repeat(sample.tasks, key_of)) {
    const TaskSample& task = sample.tasks[*index];
    field.item("tasks", *index)
        .refuse(fmt::format("task {} of {} is named twice", task.task, to_text(task.job)));
  }
}

// From the generated messages.

template <typename Value>
std::optional<Value> given(bool present, Value value) {
  return present ? std::optional{value} : std::nullopt;
}

LinkSample read_parsed_link(const v1::Sample::Link& in, const Field& field) {
  return read_link_sample(
      {in.name(), given(in.has_used_bps(), in.used_bps()), given(in.has_rx_bps(), in.rx_bps()),
       given(in.has_tx_bps(), in.tx_bps()), given(in.has_loss(), in.loss()),
       given(in.has_delay_ms(), in.delay_ms()), given(in.has_healthy(), in.healthy()),
       given(in.has_queue_bytes(), in.queue_bytes())},
      field);
}

CardSample read_parsed_card(const v1::Sample::Card& in, const Field& field) {
  return read_card_sample({in.name(), given(in.has_utilization(), in.utilization()),
                           given(in.has_healthy(), in.healthy())},
                          field);
}

TaskSample read_parsed_task(const v1::Sample::Task& in, const Field& field) {
  return read_task({in.job(), in.run(), in.task(), given(in.has_used_bps(), in.used_bps())}, field);
}

// From the wire. A refusal only ends the short cut, so it needs no path.

std::string_view take_text(WireReader& in, int field) {
  return in.bytes(field).value_or("");
}

/// One that is too large becomes negative, which every caller refuses.
std::int32_t take_count(WireReader& in, int field) {
  const std::uint64_t value = in.integer(field).value_or(0);
  return value <= std::numeric_limits<std::int32_t>::max() ? static_cast<std::int32_t>(value) : -1;
}

LinkSample take_link(WireReader& in) {
  using Link = v1::Sample::Link;
  return read_link_sample(
      {take_text(in, Link::kNameFieldNumber), in.real(Link::kUsedBpsFieldNumber),
       in.real(Link::kRxBpsFieldNumber), in.real(Link::kTxBpsFieldNumber),
       in.real(Link::kLossFieldNumber), in.real(Link::kDelayMsFieldNumber),
       in.flag(Link::kHealthyFieldNumber), in.real(Link::kQueueBytesFieldNumber)},
      {});
}

CardSample take_card(WireReader& in) {
  using Card = v1::Sample::Card;
  return read_card_sample(
      {take_text(in, Card::kNameFieldNumber), in.real(Card::kUtilizationFieldNumber),
       in.flag(Card::kHealthyFieldNumber)},
      {});
}

TaskSample take_task(WireReader& in) {
  using Task = v1::Sample::Task;
  return read_task({take_text(in, Task::kJobFieldNumber), take_text(in, Task::kRunFieldNumber),
                    take_count(in, Task::kTaskFieldNumber), in.real(Task::kUsedBpsFieldNumber)},
                   {});
}

/// Returns whether each item was taken whole.
template <typename Item, typename Take>
bool take_list(WireReader& in, int field, std::vector<Item>& items, Take take) {
  std::size_t count = 0;
  for (WireReader ahead = in; ahead.bytes(field);) {
    ++count;
  }
  items.reserve(count);
  while (const std::optional<std::string_view> bytes = in.bytes(field)) {
    WireReader item{*bytes};
    items.push_back(take(item));
    if (!item.at_end()) {
      return false;
    }
  }
  return true;
}

bool take_sample(WireReader in, Sample& sample) {
  using Sent = v1::Sample;
  sample.node = optional_name(take_text(in, Sent::kNodeFieldNumber), {});
  if (!take_list(in, Sent::kLinksFieldNumber, sample.links, take_link)) {
    return false;
  }
  if (!sample.node.empty()) {
    if (!take_list(in, Sent::kCardsFieldNumber, sample.cards, take_card)) {
      return false;
    }
    WireReader usage{take_text(in, Sent::kUsageFieldNumber)};
    read_usage(
        {usage.real(Sent::Usage::kCpuFieldNumber), usage.real(Sent::Usage::kMemoryFieldNumber)}, {},
        sample);
    if (!usage.at_end() || !take_list(in, Sent::kTasksFieldNumber, sample.tasks, take_task)) {
      return false;
    }
    sample.healthy = in.flag(Sent::kHealthyFieldNumber);
    WireReader pressure{take_text(in, Sent::kPressureFieldNumber)};
    sample.pressure = read_pressure({pressure.real(Sent::Pressure::kCpuFieldNumber),
                                     pressure.real(Sent::Pressure::kMemoryFieldNumber),
                                     pressure.real(Sent::Pressure::kIoFieldNumber)},
                                    {});
    if (!pressure.at_end()) {
      return false;
    }
  }
  check_unique_parts(sample, {});
  return in.at_end() && sample.cards.size() <= limits::cards_per_node;
}

bool take_time(WireReader in, Event& event) {
  using google::protobuf::Timestamp;
  const auto seconds =
      static_cast<std::int64_t>(in.integer(Timestamp::kSecondsFieldNumber).value_or(0));
  event.time = read_time(seconds, take_count(in, Timestamp::kNanosFieldNumber), {});
  return in.at_end();
}

}  // namespace

Sample read_sample(const v1::Sample& in, const Field& field) {
  Sample sample{.node = optional_name(in.node(), field.member("node")),
                .healthy = given(in.has_healthy(), in.healthy())};
  if (sample.node.empty() && (in.has_usage() || in.has_pressure() || in.has_healthy() ||
                              !in.cards().empty() || !in.tasks().empty())) {
    field.member("node").refuse("is required, unless the sample reports only shared links");
  }
  sample.links = read_list(in.links(), unlimited, field, "links", read_parsed_link);
  sample.cards = read_list(in.cards(), limits::cards_per_node, field, "cards", read_parsed_card);
  sample.tasks = read_list(in.tasks(), unlimited, field, "tasks", read_parsed_task);
  check_unique_parts(sample, field);
  const v1::Sample::Usage& usage = in.usage();
  read_usage({given(usage.has_cpu(), usage.cpu()), given(usage.has_memory(), usage.memory())},
             field.member("usage"), sample);
  const v1::Sample::Pressure& pressure = in.pressure();
  sample.pressure = read_pressure(
      {given(pressure.has_cpu(), pressure.cpu()), given(pressure.has_memory(), pressure.memory()),
       given(pressure.has_io(), pressure.io())},
      field.member("pressure"));
  return sample;
}

bool read_plain_sample(std::string_view record, Event& event) {
  WireReader in{record};
  const std::optional<std::string_view> time = in.bytes(v1::Event::kTimeFieldNumber);
  const std::optional<std::string_view> sample = in.bytes(v1::Event::kSampleFieldNumber);
  try {
    return sample && in.at_end() && (!time || take_time(WireReader{*time}, event)) &&
           take_sample(WireReader{*sample}, event.payload.emplace<Sample>());
  } catch (const BadField&) {
    return false;
  }
}

}  // namespace weir
