#include "codec/decision_codec.hpp"

#include <fmt/format.h>
#include <google/protobuf/arena.h>

#include <array>
#include <charconv>
#include <cmath>

#include "codec/framing.hpp"
#include "codec/quantity.hpp"
#include "codec/record.hpp"
#include "codec/resource_list.hpp"
#include "codec/spelling.hpp"
#include "codec/text.hpp"
#include "codec/time.hpp"
#include "core/model/limits.hpp"
#include "core/model/overloaded.hpp"

namespace weir {
namespace {

/// Leaves room for a node's whole error, and for what Weir says round it.
std::string for_people(std::string_view message) {
  return printable(message, 2 * limits::text_bytes);
}

template <typename Message>
void name_job(const JobKey& key, Message& message) {
  message.set_job(key.name);
  message.set_run(key.run);
}

template <typename Command>
void write_attempt(AttemptId id, Command& command) {
  command.set_task(id.task);
  command.set_attempt(id.attempt);
}

template <typename Message>
void write_placement(const Placement& placement, Message& out) {
  out.set_node(placement.node);
  for (const CardGrant& grant : placement.cards) {
    v1::Place::Card& card = *out.add_cards();
    card.set_name(grant.name);
    card.set_milli(static_cast<std::int32_t>(grant.share.count));
    card.set_uuid(grant.uuid);
    card.set_memory(grant.memory ? quantity_text(grant.memory) : "");
    card.set_queues(static_cast<std::int32_t>(grant.queues));
  }
  for (const LinkName& link : placement.links()) {
    out.add_links(link.name);
  }
}

/// What an executor needs to start one of the job's tasks.
template <typename Command>
void write_work(const JobSpec& job, Command& out) {
  name_job(job.key, out);
  const ResourceList resources = list_resources(job.demand.resources);
  out.mutable_resources()->insert(resources.begin(), resources.end());
  out.set_spec(job.spec);
  out.set_priority(job.priority);
}

void write(const Place& place, v1::Decision& decision) {
  v1::Place& out = *decision.mutable_place();
  write_work(*place.job, out);
  write_attempt(place.attempt, out);
  out.set_cluster(place.cluster);
  write_placement(place.placement, out);
  out.set_message(for_people(place.message));
  if (place.peers) {
    for (const Peer& peer : *place.peers) {
      v1::Place::Peer& added = *out.add_peers();
      added.set_task(peer.task);
      added.set_node(peer.node);
    }
  }
}

void write(const Migrate& migrate, v1::Decision& decision) {
  const Move& move = *migrate.move;
  v1::Migrate& out = *decision.mutable_migrate();
  write_work(*migrate.job, out);
  write_attempt(move.source, out);
  out.set_migration(to_text(move.id));
  out.set_step(migration_steps.write(migrate.step));
  out.set_cluster(migrate.cluster);
  out.set_node(move.node_for(migrate.step));
  write_placement(move.from, *out.mutable_from());
  write_placement(move.to, *out.mutable_to());
  out.set_copy_bps(move.copy_rate.real());
  out.set_message(for_people(migrate.message));
}

void write(const Release& release, v1::Decision& decision) {
  v1::Release& out = *decision.mutable_release();
  name_job(release.job, out);
  write_attempt(release.attempt, out);
  out.set_node(release.node);
  out.set_cause(release_causes.write(release.cause));
  out.set_message(for_people(release.message));
  out.set_grace(release.grace == Duration{} ? "" : duration_text(release.grace));
}

void write(const Status& status, v1::Decision& decision) {
  v1::Status& out = *decision.mutable_status();
  name_job(status.job, out);
  out.set_state(job_states.write(status.status.state));
  out.set_reason(reasons.write(status.status.reason));
  out.set_message(for_people(status.status.message));
}

void write(const Reject& reject, v1::Decision& decision) {
  v1::Reject& out = *decision.mutable_reject();
  out.set_origin(for_people(reject.origin));
  name_job(reject.job, out);
  out.set_field(for_people(reject.field));
  out.set_message(for_people(reject.message));
}

void write(const Notice& notice, v1::Decision& decision) {
  v1::Notice& out = *decision.mutable_notice();
  out.set_kind(notice_kinds.write(notice.kind));
  out.set_node(notice.node);
  out.set_message(for_people(notice.message));
}

void write(const Throttle& throttle, v1::Decision& decision) {
  v1::Throttle& out = *decision.mutable_throttle();
  name_job(throttle.job, out);
  write_attempt(throttle.attempt, out);
  out.set_node(throttle.node);
  out.set_percent(throttle.percent);
  out.set_message(for_people(throttle.message));
}

void write(const Provision& provision, v1::Decision& decision) {
  v1::Provision& out = *decision.mutable_provision();
  out.set_action(provision.wanted ? v1::Provision::ADD : v1::Provision::REMOVE);
  out.set_request(provision.request);
  out.set_group(provision.group);
  if (const std::optional<NodeTemplate>& wanted = provision.wanted) {
    out.set_cluster(wanted->cluster);
    out.mutable_labels()->insert(wanted->labels.begin(), wanted->labels.end());
    for (const auto& [name, amount] : wanted->resources) {
      (*out.mutable_resources())[name] = exact_amount_text(name, amount);
    }
    out.set_model(wanted->model);
  }
  name_job(provision.job, out);
  out.set_node(provision.node);
  out.set_message(for_people(provision.message));
}

void write(const Pong& pong, v1::Decision& decision) {
  decision.set_pong(pong.text);
}

template <typename Message>
Placement read_placement(const Message& in, const Field& field) {
  Placement placement{.node = in.node()};
  for (const v1::Place::Card& card : in.cards()) {
    const Bytes memory = card.memory().empty() ? Bytes{} : parse_bytes(card.memory(), field);
    placement.cards.push_back({card.name(), card.uuid(), {card.milli()}, memory, card.queues()});
  }
  if (!in.links().empty()) {
    Path& path = placement.paths.emplace_back();
    for (const std::string& name : in.links()) {
      path.push_back({.name = name});
    }
  }
  return placement;
}

template <typename Command>
std::shared_ptr<const JobSpec> read_work(const Command& in, const Field& field) {
  JobSpec job{.key = {in.job(), in.run()}, .priority = in.priority(), .spec = in.spec()};
  job.demand.resources = read_task_resources({in.resources().begin(), in.resources().end()},
                                             field.member("resources"));
  return std::make_shared<const JobSpec>(std::move(job));
}

Peers read_peers(const v1::Place& in) {
  std::vector<Peer> peers;
  for (const v1::Place::Peer& peer : in.peers()) {
    peers.push_back({peer.task(), peer.node()});
  }
  return peers.empty() ? nullptr : std::make_shared<const std::vector<Peer>>(std::move(peers));
}

Place read_place(const v1::Place& in, const Field& field) {
  return {.job = read_work(in, field),
          .attempt = {in.task(), in.attempt()},
          .cluster = in.cluster(),
          .placement = read_placement(in, field),
          .message = in.message(),
          .peers = read_peers(in)};
}

Migrate read_migrate(const v1::Migrate& in, const Field& field) {
  const double copy_rate =
      checked_number(in.copy_bps(), limits::quantity, field.member("copy_bps"));
  Move move{.id = parse_decision_id(in.migration(), field.member("migration")),
            .source = {in.task(), in.attempt()},
            .from = read_placement(in.from(), field.member("from")),
            .to = read_placement(in.to(), field.member("to")),
            .copy_rate = {std::llround(copy_rate)}};
  return {.job = read_work(in, field),
          .move = std::make_shared<const Move>(std::move(move)),
          .step = migration_steps.read(in.step(), field.member("step")),
          .cluster = in.cluster(),
          .message = in.message()};
}

/// The duty is the same for every cause, also for one that a later version has added.
Release read_release(const v1::Release& in, const Field& field) {
  const bool known =
      in.cause() != v1::ReleaseCause::UNSPECIFIED && v1::ReleaseCause::Value_IsValid(in.cause());
  return {
      .job = {in.job(), in.run()},
      .attempt = {in.task(), in.attempt()},
      .node = in.node(),
      .cause =
          known ? release_causes.read(in.cause(), field.member("cause")) : ReleaseCause::cancelled,
      .message = in.message(),
      .grace = in.grace().empty() ? Duration{} : parse_duration(in.grace(), field.member("grace"))};
}

Status read_status(const v1::Status& in, const Field& field) {
  return {.job = {in.job(), in.run()},
          .status = {.state = job_states.read(in.state(), field.member("state")),
                     .reason = reasons.read(in.reason(), field.member("reason")),
                     .message = in.message()}};
}

Reject read_reject(const v1::Reject& in) {
  return {in.origin(), {in.job(), in.run()}, in.field(), in.message()};
}

Notice read_notice(const v1::Notice& in, const Field& field) {
  return {notice_kinds.read(in.kind(), field.member("kind")), in.node(), in.message()};
}

Throttle read_throttle(const v1::Throttle& in, const Field& field) {
  return {{in.job(), in.run()},
          {in.task(), in.attempt()},
          in.node(),
          checked_integer(in.percent(), 1, 100, field.member("percent")),
          in.message()};
}

Provision read_provision(const v1::Provision& in, const Field& field) {
  Provision provision{in.request(), in.group(), {}, in.node(), {in.job(), in.run()}, in.message()};
  if (in.action() == v1::Provision::ADD) {
    NodeTemplate& wanted = provision.wanted.emplace(
        NodeTemplate{in.cluster(), {in.labels().begin(), in.labels().end()}, {}, in.model()});
    for (const auto& [name, text] : in.resources()) {
      wanted.resources[name] = static_cast<std::int64_t>(parse_amount(name, text, field));
    }
  }
  return provision;
}

decltype(Decision::payload) read_payload(const v1::Decision& in) {
  switch (in.payload_case()) {
    case v1::Decision::kPlace:
      return read_place(in.place(), Field{"place"});
    case v1::Decision::kRelease:
      return read_release(in.release(), Field{"release"});
    case v1::Decision::kMigrate:
      return read_migrate(in.migrate(), Field{"migrate"});
    case v1::Decision::kStatus:
      return read_status(in.status(), Field{"status"});
    case v1::Decision::kReject:
      return read_reject(in.reject());
    case v1::Decision::kNotice:
      return read_notice(in.notice(), Field{"notice"});
    case v1::Decision::kThrottle:
      return read_throttle(in.throttle(), Field{"throttle"});
    case v1::Decision::kProvision:
      return read_provision(in.provision(), Field{"provision"});
    case v1::Decision::kPong:
      return Pong{in.pong()};
    case v1::Decision::PAYLOAD_NOT_SET:
      break;
  }
  Field{}.refuse("it has no payload");
}

template <typename Integer>
bool parse_digits(std::string_view text, Integer& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size();
}

}  // namespace

DecisionId parse_decision_id(std::string_view text, const Field& field) {
  DecisionId id;
  const std::size_t hyphen = text.find('-');
  if (hyphen == std::string_view::npos || !parse_digits(text.substr(0, hyphen), id.tick) ||
      !parse_digits(text.substr(hyphen + 1), id.index)) {
    field.refuse(in_quotes(text) + " is not the id of a decision, such as '17-0'");
  }
  return id;
}

std::string encode_decision(const DecisionHeader& header, const Decision& decision, Format format) {
  // A usual decision is made within this block, with no allocation.
  alignas(std::max_align_t) std::array<char, 4096> block;
  google::protobuf::Arena arena{block.data(), block.size()};
  v1::Decision& out = *google::protobuf::Arena::CreateMessage<v1::Decision>(&arena);
  out.set_id(to_text(decision.id));
  out.set_shard(header.shard);
  out.set_epoch(header.epoch);
  out.set_tick(header.tick);
  write_time(header.time, *out.mutable_time());
  std::visit([&](const auto& payload) { write(payload, out); }, decision.payload);
  return write_record(out, format);
}

bool is_command(const Decision& decision) {
  return std::holds_alternative<Place>(decision.payload) ||
         std::holds_alternative<Release>(decision.payload) ||
         std::holds_alternative<Migrate>(decision.payload);
}

std::string_view decision_key(const Decision& decision) {
  using Key = std::string_view;
  return std::visit(
      Overloaded{[](const Place& place) -> Key { return place.placement.node; },
                 [](const Release& release) -> Key { return release.node; },
                 [](const Migrate& migrate) -> Key { return migrate.move->node_for(migrate.step); },
                 [](const Status& status) -> Key { return status.job.name; },
                 [](const Reject& reject) -> Key { return reject.job.name; },
                 [](const Notice& notice) -> Key { return notice.node; },
                 [](const Throttle& throttle) -> Key { return throttle.node; },
                 [](const Provision& provision) -> Key { return provision.request; },
                 [](const Pong&) -> Key { return {}; }},
      decision.payload);
}

PublishedDecision decode_decision(std::string_view bytes, Format format) {
  try {
    v1::Decision in;
    if (format == Format::json) {
      read_later_json(without_framing(bytes, format), in);
    } else {
      read_record(without_framing(bytes, format), format, in);
    }
    return {.header = {in.shard(), in.epoch(), in.tick(), read_time(in.time(), Field{"time"})},
            .decision = {parse_decision_id(in.id(), Field{"id"}), read_payload(in)}};
  } catch (const BadField& bad) {
    throw std::runtime_error{fmt::format("not a decision: {}{}{}", bad.path(),
                                         bad.path().empty() ? "" : ": ", bad.what())};
  }
}

}  // namespace weir
