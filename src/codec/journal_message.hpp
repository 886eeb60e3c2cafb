// A journal entry as a Protobuf message. Nothing is validated or rounded on the way.
#pragma once

#include "codec/journal_codec.hpp"
#include "codec/spelling.hpp"
#include "core/model/effect.hpp"
#include "weir/v1/journal.pb.h"

namespace weir {

using Stored = v1::JournalEntry;

/// The bytes of a `Stored`; none if they would be too many for one message.
std::optional<std::string> store_entry(const JournalEntry& entry);
/// The bytes of a `Stored` that holds only this event, which is a sample. They lie in `scratch`.
std::string_view stored_sample(const Event& event, std::string& scratch);
/// Throws BadField on what only a later version can have written.
JournalEntry load_entry(const Stored& in);

// `last_peers` is the list that the entry's earlier effects held last, and starts as null.
void store_effect(const Effect& effect, Peers& last_peers, Stored::Effect& out);
Effect load_effect(const Stored::Effect& in, Peers& last_peers);

void store_policy(const Policy& policy, v1::Policy& out);
Policy load_policy(const v1::Policy& in);

inline constexpr auto stored_descriptions = spell<Describes, Stored::Node::Describes>({
    {Describes::all, Stored::Node::ALL},
    {Describes::host, Stored::Node::HOST},
    {Describes::links, Stored::Node::LINKS},
});

inline constexpr auto stored_card_kinds = spell<CardKind, Stored::Node::Card::Kind>({
    {CardKind::gpu, Stored::Node::Card::GPU},
    {CardKind::fpga, Stored::Node::Card::FPGA},
    {CardKind::npu, Stored::Node::Card::NPU},
    {CardKind::nic, Stored::Node::Card::NIC},
});

inline constexpr auto stored_job_kinds = spell<JobKind, Stored::Job::Kind>({
    {JobKind::batch, Stored::Job::BATCH},
    {JobKind::service, Stored::Job::SERVICE},
    {JobKind::stateful, Stored::Job::STATEFUL},
    {JobKind::daemon, Stored::Job::DAEMON},
});

inline constexpr auto stored_parts = spell<Part, Stored::HealthSet::Part>({
    {Part::node, Stored::HealthSet::NODE},
    {Part::link, Stored::HealthSet::LINK},
    {Part::card, Stored::HealthSet::CARD},
});

inline constexpr auto stored_liveness = spell<Liveness, Stored::LivenessSet::Liveness>({
    {Liveness::alive, Stored::LivenessSet::ALIVE},
    {Liveness::suspect, Stored::LivenessSet::SUSPECT},
    {Liveness::lost, Stored::LivenessSet::LOST},
    {Liveness::returning, Stored::LivenessSet::RETURNING},
});

inline constexpr auto stored_taint_effects = spell<TaintEffect, Stored::Taint::Effect>({
    {TaintEffect::no_schedule, Stored::Taint::NO_SCHEDULE},
    {TaintEffect::prefer_no_schedule, Stored::Taint::PREFER_NO_SCHEDULE},
    {TaintEffect::no_execute, Stored::Taint::NO_EXECUTE},
});

inline constexpr auto stored_label_tests = spell<LabelOperator, Stored::Demand::Match::Test>({
    {LabelOperator::in, Stored::Demand::Match::IN},
    {LabelOperator::not_in, Stored::Demand::Match::NOT_IN},
    {LabelOperator::exists, Stored::Demand::Match::EXISTS},
    {LabelOperator::does_not_exist, Stored::Demand::Match::DOES_NOT_EXIST},
    {LabelOperator::gt, Stored::Demand::Match::GT},
    {LabelOperator::lt, Stored::Demand::Match::LT},
});

inline constexpr auto stored_hold_kinds = spell<HoldKind, Stored::Hold::Kind>({
    {HoldKind::waiting, Stored::Hold::WAITING},
    {HoldKind::pending, Stored::Hold::PENDING},
    {HoldKind::evicting, Stored::Hold::EVICTING},
    {HoldKind::moving, Stored::Hold::MOVING},
    {HoldKind::deferred, Stored::Hold::DEFERRED},
});

inline constexpr auto stored_upgrade_phases = spell<UpgradePhase, Stored::Upgrade::Phase>({
    {UpgradePhase::none, Stored::Upgrade::NONE},
    {UpgradePhase::rolling, Stored::Upgrade::ROLLING},
    {UpgradePhase::stopped, Stored::Upgrade::STOPPED},
});

}  // namespace weir
