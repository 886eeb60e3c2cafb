#include "cli/chargeback.hpp"

#include "chargeback/formats.hpp"
#include "cli/open_journal.hpp"
#include "connectors/file/output.hpp"

namespace weir {

int charge_back(const ChargebackOptions& options) {
  const debug::Range range = range_of(options.source);
  // Taken first: the journal is known only as far as it went when it was opened.
  const WallTime now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  const auto journal = open_journal(options.source, options.config);
  const chargeback::Statement statement =
      chargeback::draw_up(*journal, range, options.source.file ? std::nullopt : std::optional{now});
  if (options.json || options.format == "json") {
    write_line(statement_json(statement));
  } else if (options.format == "csv") {
    write_line(statement_csv(statement));
  } else {
    write_line(statement_table(statement));
  }
  flush_output();
  return 0;
}

}  // namespace weir
