// What the seeded tests of the whole engine share. WEIR_SEEDS sets how many seeds each one runs.
#pragma once

#include <boost/test/data/test_case.hpp>
#include <boost/test/unit_test.hpp>

#include <cstdlib>

#include "actors/engine.hpp"
#include "codec/decision_codec.hpp"
#include "codec/journal_codec.hpp"
#include "runtime/rejects.hpp"

namespace weir {

inline auto seeds(int usual) {
  const char* given = std::getenv("WEIR_SEEDS");
  return boost::unit_test::data::xrange(given != nullptr ? std::stoi(given) : usual);
}

inline std::string policy_for(int seed) {
  return std::string(
      placement_policies.at(static_cast<std::size_t>(seed) % placement_policies.size()));
}

/// Whether the seed's world has pools.
inline bool shares(int seed) {
  return seed / 2 % 3 != 1;
}

inline std::string bytes_of(const Outcome& outcome) {
  std::string bytes;
  for (const Decision& decision : outcome.decisions) {
    bytes += encode_decision({}, decision, Format::json) + "\n";
  }
  return bytes;
}

inline JournalItem joined(const std::vector<std::string>& chunks) {
  JournalReader reader;
  std::optional<JournalItem> item;
  for (const std::string& chunk : chunks) {
    item = reader.read(chunk);
  }
  return item.value();
}

/// What a restart would read: the entry without its refused events, through the journal's codec.
inline JournalEntry journalled(const Tick& tick, const Outcome& outcome) {
  const JournalEntry entry{without_refused(tick, outcome.refused), outcome.effects};
  return decode_journal_entry(joined(encode_journal_entry(entry, 1000)));
}

inline void restore(Engine& engine, const JournalEntry& entry) {
  engine.restore(std::make_shared<Tick>(entry.tick), entry.effects);
}

inline void require_sound(const Inspection& inspection, std::uint64_t tick) {
  BOOST_REQUIRE_MESSAGE(
      inspection.faults.empty(),
      "tick " << tick << ": " << (inspection.faults.empty() ? "" : inspection.faults.front()));
}

}  // namespace weir
