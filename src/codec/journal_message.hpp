// A journal entry as a Protobuf message. Nothing is validated or rounded on the way.
#pragma once

#include "codec/journal_codec.hpp"
#include "codec/spelling.hpp"
#include "core/model/effect.hpp"
#include "weir/v1/journal.pb.h"

namespace weir {

using Stored = v1::JournalEntry;

void store_entry(const JournalEntry& entry, Stored& out);
void store_effect(const Effect& effect, Stored::Effect& out);
/// Throws BadField on what only a later version can have written.
JournalEntry load_entry(const Stored& in);

void store_policy(const Policy& policy, v1::Policy& out);
Policy load_policy(const v1::Policy& in);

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

}  // namespace weir
