// Leases, rules, overflow and objectives, and their events and effects, to and from the journal.
#pragma once

#include <optional>
#include "codec/journal_message.hpp"

namespace weir {

void store_lending_policy(const Policy& policy, v1::Policy& out);
void load_lending_policy(const v1::Policy& in, Policy& policy);

void store(const SetTariff& set, Stored::Event& event);
void store(const JobLoad& given, Stored::Event& event);
SetTariff load(const Stored::Tariff& in);

void store(const LoanSet& set, Stored::Effect& effect);
void store(const Throttled& set, Stored::Effect& effect);
void store(const TariffSet& set, Stored::Effect& effect);
void store(const LoadSeen& seen, Stored::Effect& effect);
void store(const NodeRequested& requested, Stored::Effect& effect);
void store(const RentalSet& set, Stored::Effect& effect);
void store(const OverflowShort& set, Stored::Effect& effect);
/// None for an effect of another kind.
std::optional<Change> load_lending_change(const Stored::Effect& in);

}  // namespace weir
