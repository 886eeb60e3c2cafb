#include "codec/sample_decoder.hpp"

#include <fmt/format.h>

#include <cmath>
#include <tuple>

#include "codec/time.hpp"
#include "core/model/limits.hpp"
#include "weir/v1/events.pb.h"

namespace weir {
namespace {

/// The size of a record is the only bound on a report of many shared links, or of many tasks.
constexpr std::size_t unlimited = limits::record_bytes;

std::int64_t read_amount(double value, double scale, const Field& field) {
  return std::llround(checked_number(value, limits::quantity, field) * scale);
}

template <typename Part>
std::optional<bool> read_health(const Part& in) {
  return in.has_healthy() ? std::optional{in.healthy()} : std::nullopt;
}

LinkSample read_link_sample(const v1::Sample::Link& in, const Field& field) {
  LinkSample link{.name = required_name(in.name(), field.member("name")),
                  .healthy = read_health(in)};
  const auto count_rate = [&](bool present, double rate, std::string_view name) {
    if (present) {
      const BitsPerSecond used{read_amount(rate, 1, field.member(name))};
      link.used = std::max(link.used.value_or(used), used);
    }
  };
  count_rate(in.has_used_bps(), in.used_bps(), "used_bps");
  count_rate(in.has_rx_bps(), in.rx_bps(), "rx_bps");
  count_rate(in.has_tx_bps(), in.tx_bps(), "tx_bps");
  if (in.has_loss()) {
    link.loss = checked_fraction(in.loss(), field.member("loss"));
  }
  if (in.has_delay_ms()) {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    const double most = Milliseconds{longest_duration}.count();
    link.delay = std::chrono::round<Duration>(
        Milliseconds{checked_number(in.delay_ms(), most, field.member("delay_ms"))});
  }
  if (in.has_queue_bytes()) {
    link.queue = Bytes{read_amount(in.queue_bytes(), 1, field.member("queue_bytes"))};
  }
  return link;
}

CardSample read_card_sample(const v1::Sample::Card& in, const Field& field) {
  CardSample card{.name = required_name(in.name(), field.member("name")),
                  .healthy = read_health(in)};
  if (in.has_utilization()) {
    card.utilization = checked_fraction(in.utilization(), field.member("utilization"));
  }
  return card;
}

TaskSample read_task(const v1::Sample::Task& in, const Field& field) {
  TaskSample task{
      .job = {required_name(in.job(), field.member("job")),
              optional_name(in.run(), field.member("run"))},
      .task = checked_integer(in.task(), 0, limits::tasks_per_job - 1, field.member("task"))};
  if (in.has_used_bps()) {
    task.used = BitsPerSecond{read_amount(in.used_bps(), 1, field.member("used_bps"))};
  }
  return task;
}

void read_usage(const v1::Sample::Usage& in, const Field& field, Sample& sample) {
  if (in.has_cpu()) {
    sample.cpu_used = Milli{read_amount(in.cpu(), 1000, field.member("cpu"))};
  }
  if (in.has_memory()) {
    sample.memory_used = Bytes{read_amount(in.memory(), 1, field.member("memory"))};
  }
}

void check_unique_tasks(const std::vector<TaskSample>& tasks, const Field& field) {
  const auto key_of = [](const TaskSample& task) {
    return std::tuple{task.task, std::string_view{task.job.name}, std::string_view{task.job.run}};
  };
  if (const std::optional<std::size_t> index = find_repeat(tasks, key_of)) {
    const TaskSample& task = tasks[*index];
    field.item("tasks", *index)
        .refuse(fmt::format("task {} of {} is named twice", task.task, to_text(task.job)));
  }
}

}  // namespace

Sample read_sample(const v1::Sample& in, const Field& field) {
  Sample sample{.node = optional_name(in.node(), field.member("node")), .healthy = read_health(in)};
  if (sample.node.empty() &&
      (in.has_usage() || in.has_healthy() || !in.cards().empty() || !in.tasks().empty())) {
    field.member("node").refuse("is required, unless the sample reports only shared links");
  }
  sample.links = read_list(in.links(), unlimited, field, "links", read_link_sample);
  sample.cards = read_list(in.cards(), limits::cards_per_node, field, "cards", read_card_sample);
  sample.tasks = read_list(in.tasks(), unlimited, field, "tasks", read_task);
  check_unique_names(sample.links, field, "links");
  check_unique_names(sample.cards, field, "cards");
  check_unique_tasks(sample.tasks, field);
  if (in.has_usage()) {
    read_usage(in.usage(), field.member("usage"), sample);
  }
  return sample;
}

}  // namespace weir
