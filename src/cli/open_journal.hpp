// Opens the journal that a command's flags name, wherever it is kept.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "cli/journal_options.hpp"
#include "debug/tape.hpp"

namespace weir {

/// The one that `--shard` names, or the only one. Throws InputError.
Config chosen_shard(const Config& config, const std::optional<std::string>& shard);

// Both throw InputError for flags that cannot be used.
std::unique_ptr<JournalLog> open_journal(const JournalOptions& options,
                                         const std::optional<std::string>& config_file);
/// `config` is that of one shard.
std::unique_ptr<JournalLog> open_journal_of(const Config& config, std::stop_token stop);
debug::Range range_of(const JournalOptions& options);

}  // namespace weir
