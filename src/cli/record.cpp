#include "cli/record.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "cli/open_journal.hpp"
#include "connectors/file/journal_file.hpp"
#include "debug/recording.hpp"

namespace weir {

int record(const RecordOptions& options) {
  const debug::Range range = range_of(options.source);
  const auto journal = open_journal(options.source, options.config);
  debug::Tape tape(*journal, range);
  JournalFileWriter writer(options.output);
  debug::copy_tape(tape, [&](std::string_view chunk) { writer.append(chunk); });
  writer.finish();
  fmt::print(stderr, "recorded {} in {}\n", to_text(tape.span()), options.output);
  return 0;
}

}  // namespace weir
