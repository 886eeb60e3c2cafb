// Turns a record into an event that meets every invariant of the model, or into a reject.
#include <fmt/format.h>
#include <google/protobuf/arena.h>

#include <array>
#include <cmath>
#include <limits>
#include <tuple>

#include "codec/constraint_codec.hpp"
#include "codec/event_codec.hpp"
#include "codec/event_parts.hpp"
#include "codec/framing.hpp"
#include "codec/quantity.hpp"
#include "codec/record.hpp"
#include "codec/resource_list.hpp"
#include "codec/sample_decoder.hpp"
#include "codec/spelling.hpp"
#include "codec/submit_decoder.hpp"
#include "codec/tariff_message.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"
#include "core/model/limits.hpp"
#include "weir/v1/events.pb.h"

namespace weir {
namespace {

namespace pb = google::protobuf;

template <typename Member>
std::string read_cluster(const Member& in, const Field& field) {
  return in.cluster().empty() ? "default" : required_name(in.cluster(), field.member("cluster"));
}

template <typename Link>
LinkSpec read_link(const Link& in, const Field& field) {
  LinkSpec link{.name = required_name(in.name(), field.member("name"))};
  const Field bandwidth = field.member("bandwidth");
  if (in.bandwidth().empty()) {
    bandwidth.refuse("is required, in bits a second, such as 25G");
  }
  link.rate = parse_rate(in.bandwidth(), bandwidth);
  if (!link.rate) {
    bandwidth.refuse("must be above 0; for a link that is down, send a sample with healthy false");
  }
  return link;
}

SharedLinkSpec read_shared_link(const v1::SharedLink& in, const Field& field) {
  const LinkSpec link = read_link(in, field);
  return {.name = link.name, .cluster = read_cluster(in, field), .rate = link.rate};
}

CardSpec read_card(const v1::Node::Card& in, const Field& field) {
  CardSpec card{
      .name = required_name(in.name(), field.member("name")),
      .model = optional_name(in.model(), field.member("model")),
      .uuid = optional_name(in.uuid(), field.member("uuid")),
      .queues = checked_integer(in.queues(), 0, limits::queues_per_card, field.member("queues")),
      .path = read_list(in.path(), limits::links_per_path, field, "path", required_name),
      .tags = as_set(read_list(in.tags(), limits::entries_per_list, field, "tags", required_name))};
  if (!in.kind().empty()) {
    card.kind = static_cast<CardKind>(chosen(in.kind(), card_kind_names, field.member("kind")));
  }
  if (!in.memory().empty()) {
    card.memory = parse_bytes(in.memory(), field.member("memory"));
  }
  if (in.has_numa()) {
    card.numa =
        checked_integer(in.numa(), 0, std::numeric_limits<int>::max(), field.member("numa"));
  }
  if (card.queues > 0 && card.kind != CardKind::nic) {
    field.member("queues").refuse(
        fmt::format("only a card of kind 'nic' has queues, and this is a {}", to_text(card.kind)));
  }
  if (const auto index = find_repeat(card.path, [](std::string_view name) { return name; })) {
    refuse_repeat(card.path[*index], field.item("path", *index));
  }
  return card;
}

std::shared_ptr<const NodeSpec> read_node(const v1::Node& in, const Field& field) {
  auto node = std::make_shared<NodeSpec>();
  node->name = required_name(in.name(), field.member("name"));
  node->cluster = read_cluster(in, field);
  node->labels = read_labels(in.labels(), field.member("labels"), limits::labels_per_node);
  node->resources = read_node_resources(sorted(in.resources()), field.member("resources"));
  node->links =
      read_list(in.links(), limits::links_per_node, field, "links", read_link<v1::Node::Link>);
  node->cards = read_list(in.cards(), limits::cards_per_node, field, "cards", read_card);
  node->taints = read_taints(in, field);
  if (!in.describes().empty()) {
    node->describes =
        static_cast<Describes>(chosen(in.describes(), describes_names, field.member("describes")));
  }
  check_unique_names(node->links, field, "links");
  check_unique_names(node->cards, field, "cards");
  return node;
}

Ack read_ack(const v1::Ack& in, const Field& field) {
  const DecisionId decision = parse_decision_id(in.decision(), field.member("decision"));
  if (in.pending() && !in.error().empty()) {
    field.member("pending").refuse("a command is either pending or refused with an error");
  }
  return {decision, printable(in.error(), limits::text_bytes), in.pending()};
}

Finish read_finish(const v1::Finish& in, const Field& field) {
  Finish finish{.job = read_key(in, field), .error = printable(in.error(), limits::text_bytes)};
  if (in.has_task()) {
    finish.task = checked_integer(in.task(), 0, limits::tasks_per_job - 1, field.member("task"));
  }
  if (in.has_attempt()) {
    finish.attempt =
        checked_integer(in.attempt(), 1, std::numeric_limits<int>::max(), field.member("attempt"));
  }
  return finish;
}

Drain read_drain(const v1::Drain& in, const Field& field, bool undo) {
  return {.node = required_name(in.node(), field.member("node")),
          .card = optional_name(in.card(), field.member("card")),
          .undo = undo};
}

ReportedTask read_reported_task(const v1::Report::Task& in, const Field& field) {
  ReportedTask task{
      .job = read_key(in, field),
      .task = checked_integer(in.task(), 0, limits::tasks_per_job - 1, field.member("task")),
      .attempt = in.attempt(),
      .ended = in.ended(),
      .error = printable(in.error(), limits::text_bytes)};
  if (task.attempt < 1) {
    field.member("attempt").refuse("is required: that of the command, which counts from 1");
  }
  if (!task.ended && !task.error.empty()) {
    field.member("error").refuse("only a task that has `ended` can have an error");
  }
  return task;
}

Report read_report(const v1::Report& in, const Field& field) {
  Report report{.node = required_name(in.node(), field.member("node"))};
  if (in.heartbeat()) {
    if (!in.tasks().empty()) {
      field.member("heartbeat").refuse("a report is either a heartbeat or a list of tasks");
    }
    return report;
  }
  // The size of a record is the only bound on the list.
  const auto& tasks = report.tasks.emplace(
      read_list(in.tasks(), limits::record_bytes, field, "tasks", read_reported_task));
  const auto key_of = [](const ReportedTask& task) {
    return std::tuple{task.task, task.attempt, std::string_view{task.job.name},
                      std::string_view{task.job.run}};
  };
  if (const auto index = find_repeat(tasks, key_of)) {
    const ReportedTask& task = tasks[*index];
    field.item("tasks", *index)
        .refuse(fmt::format("attempt {} at task {} of {} is named twice", task.attempt, task.task,
                            to_text(task.job)));
  }
  return report;
}

SetTariff read_tariff(const v1::Tariff& in, const Field& field) {
  constexpr double highest_rate = 1e9;
  SetTariff set{read_cluster(in, field), tariff_in(in)};
  if (set.tariff == Tariff{}) {
    field.refuse(fmt::format("give at least one of {}", fmt::join(rate_names, ", ")));
  }
  for (std::size_t index = 0; index < set.tariff.size(); ++index) {
    const double value = set.tariff.at(index).value_or(0);
    checked_number(static_cast<Rate>(index) == Rate::carbon ? value : std::abs(value), highest_rate,
                   field.member(rate_names.at(index)));
  }
  return set;
}

JobLoad read_job_load(const v1::Load& in, const Field& field) {
  if (!in.has_value()) {
    field.member("value").refuse("is required");
  }
  return {read_key(in, field), checked_number(in.value(), limits::quantity, field.member("value"))};
}

decltype(Event::payload) read_payload(const v1::Event& in) {
  switch (in.payload_case()) {
    case v1::Event::kSample:
      return read_sample(in.sample(), Field{"sample"});
    case v1::Event::kNode:
      return SetNode{read_node(in.node(), Field{"node"})};
    case v1::Event::kNodeRemoved:
      return RemoveNode{required_name(in.node_removed().name(), Field{"node_removed.name"})};
    case v1::Event::kLink:
      return SetLink{read_shared_link(in.link(), Field{"link"})};
    case v1::Event::kLinkRemoved:
      return RemoveLink{required_name(in.link_removed().name(), Field{"link_removed.name"})};
    case v1::Event::kSubmit:
      return Submit{read_job(in.submit(), Field{"submit"})};
    case v1::Event::kAck:
      return read_ack(in.ack(), Field{"ack"});
    case v1::Event::kFinish:
      return read_finish(in.finish(), Field{"finish"});
    case v1::Event::kCancel:
      return Cancel{read_key(in.cancel(), Field{"cancel"})};
    case v1::Event::kRollback:
      return Rollback{read_key(in.rollback(), Field{"rollback"})};
    case v1::Event::kPing:
      check_bytes(in.ping(), limits::text_bytes, Field{"ping"});
      return Ping{in.ping()};
    case v1::Event::kDrain:
      return read_drain(in.drain(), Field{"drain"}, /*undo=*/false);
    case v1::Event::kUndrain:
      return read_drain(in.undrain(), Field{"undrain"}, /*undo=*/true);
    case v1::Event::kPauseMigration:
      return PauseMigration{.paused = true};
    case v1::Event::kResumeMigration:
      return PauseMigration{.paused = false};
    case v1::Event::kReport:
      return read_report(in.report(), Field{"report"});
    case v1::Event::kTariff:
      return read_tariff(in.tariff(), Field{"tariff"});
    case v1::Event::kLoad:
      return read_job_load(in.load(), Field{"load"});
    case v1::Event::PAYLOAD_NOT_SET:
      break;
  }
  return {};
}

/// The job that a rejected record names, as far as it was read.
JobKey named_job(const v1::Event& in) {
  const auto key_of = [](const auto& event) {
    return JobKey{printable(event.job(), limits::name_bytes),
                  printable(event.run(), limits::name_bytes)};
  };
  if (in.has_submit()) {
    return key_of(in.submit());
  }
  if (in.has_load()) {
    return key_of(in.load());
  }
  if (in.has_rollback()) {
    return key_of(in.rollback());
  }
  return in.has_finish() ? key_of(in.finish()) : key_of(in.cancel());
}

std::variant<Event, Reject> parse_event(std::string_view bytes, Format format) {
  // A usual event is parsed within this block, with no allocation.
  alignas(std::max_align_t) std::array<char, 4096> block;
  pb::Arena arena{block.data(), block.size()};
  v1::Event& in = *pb::Arena::CreateMessage<v1::Event>(&arena);
  try {
    read_record(bytes, format, in);
    Event event{.payload = read_payload(in)};
    if (in.has_time()) {
      event.time = read_time(in.time(), Field{"time"});
    }
    return event;
  } catch (const BadField& bad) {
    return Reject{.job = named_job(in), .field = bad.path(), .message = bad.what()};
  }
}

}  // namespace

std::variant<Event, Reject> decode_event(std::string_view bytes, Format format) {
  std::variant<Event, Reject> result;
  if (bytes.size() > limits::record_bytes) {
    result = Reject{.message = fmt::format("the record is larger than the limit of {} bytes",
                                           limits::record_bytes)};
    return result;
  }
  try {
    bytes = without_framing(bytes, format);
  } catch (const BadField& bad) {
    result = Reject{.message = bad.what()};
    return result;
  }
  if (format != Format::protobuf || !read_plain_sample(bytes, std::get<Event>(result))) {
    result = parse_event(bytes, format);
  }
  return result;
}

}  // namespace weir
