// A sample as one of a journal entry's events, written straight to the wire.
#include "codec/journal_parts.hpp"
#include "codec/wire.hpp"

namespace weir {
namespace {

template <typename Amount>
void put_amount(WireWriter& out, int field, const std::optional<Amount>& amount) {
  if (amount) {
    out.integer(field, amount->count);
  }
}

void put_real(WireWriter& out, int field, std::optional<double> value) {
  if (value) {
    out.real(field, *value);
  }
}

void put_flag(WireWriter& out, int field, std::optional<bool> value) {
  if (value) {
    out.integer(field, *value ? 1 : 0);
  }
}

void put(WireWriter& out, const LinkSample& link) {
  using Link = Stored::Sample::Link;
  out.text(Link::kNameFieldNumber, link.name);
  put_amount(out, Link::kUsedBpsFieldNumber, link.used);
  put_real(out, Link::kLossFieldNumber, link.loss);
  if (link.delay) {
    out.integer(Link::kDelayUsFieldNumber, link.delay->count());
  }
  put_flag(out, Link::kHealthyFieldNumber, link.healthy);
  put_amount(out, Link::kQueueBytesFieldNumber, link.queue);
}

void put(WireWriter& out, const CardSample& card) {
  using Card = Stored::Sample::Card;
  out.text(Card::kNameFieldNumber, card.name);
  put_real(out, Card::kUtilizationFieldNumber, card.utilization);
  put_flag(out, Card::kHealthyFieldNumber, card.healthy);
}

void put(WireWriter& out, const TaskSample& task) {
  using Task = Stored::Sample::Task;
  out.message(Task::kJobFieldNumber, [&] {
    out.text(Stored::JobKey::kNameFieldNumber, task.job.name);
    out.text(Stored::JobKey::kRunFieldNumber, task.job.run);
  });
  if (task.task != 0) {
    out.integer(Task::kTaskFieldNumber, task.task);
  }
  put_amount(out, Task::kUsedBpsFieldNumber, task.used);
}

template <typename Part>
void put_list(WireWriter& out, int field, const std::vector<Part>& parts) {
  for (const Part& part : parts) {
    out.message(field, [&] { put(out, part); });
  }
}

void put(WireWriter& out, const Sample& sample) {
  out.text(Stored::Sample::kNodeFieldNumber, sample.node);
  put_list(out, Stored::Sample::kLinksFieldNumber, sample.links);
  put_list(out, Stored::Sample::kCardsFieldNumber, sample.cards);
  put_list(out, Stored::Sample::kTasksFieldNumber, sample.tasks);
  put_amount(out, Stored::Sample::kCpuMilliFieldNumber, sample.cpu_used);
  put_amount(out, Stored::Sample::kMemoryBytesFieldNumber, sample.memory_used);
  put_flag(out, Stored::Sample::kHealthyFieldNumber, sample.healthy);
  put_real(out, Stored::Sample::kCpuPressureFieldNumber, sample.pressure.cpu);
  put_real(out, Stored::Sample::kMemoryPressureFieldNumber, sample.pressure.memory);
  put_real(out, Stored::Sample::kIoPressureFieldNumber, sample.pressure.io);
}

/// Neither the event with its sample nor any part of that writes more than eleven fields.
std::size_t most_bytes(const Event& event, const Sample& sample) {
  constexpr std::size_t part_bytes = 11 * WireWriter::field_bytes;
  std::size_t bytes = part_bytes + event.scope.size() + sample.node.size();
  for (const LinkSample& link : sample.links) {
    bytes += part_bytes + link.name.size();
  }
  for (const CardSample& card : sample.cards) {
    bytes += part_bytes + card.name.size();
  }
  for (const TaskSample& task : sample.tasks) {
    bytes += part_bytes + task.job.name.size() + task.job.run.size();
  }
  return bytes;
}

}  // namespace

std::string_view stored_sample(const Event& event, std::string& scratch) {
  const auto& sample = std::get<Sample>(event.payload);
  scratch.resize(std::max(scratch.size(), most_bytes(event, sample)));
  WireWriter out{scratch.data()};
  out.message(Stored::kEventsFieldNumber, [&] {
    if (event.time) {
      out.integer(Stored::Event::kTimeUsFieldNumber, microseconds(*event.time));
    }
    out.message(Stored::Event::kSampleFieldNumber, [&] { put(out, sample); });
    out.text(Stored::Event::kScopeFieldNumber, event.scope);
  });
  return {scratch.data(), out.end()};
}

}  // namespace weir
