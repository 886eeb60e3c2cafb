// Takes the records of the next tick from the inputs, so that no flood keeps another input out.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/live_loop.hpp"
#include "runtime/quarantine.hpp"

namespace weir {

class Gathering {
 public:
  Gathering(const Config& config, const LivePorts& ports, const Quarantine& quarantine)
      : config_(config), ports_(ports), quarantine_(quarantine) {}

  /// The inputs have been sought, at this steady time.
  void begin(Duration steady) { started_ = steady; }
  /// Adds what is waiting, as far as there is room.
  void gather();
  void clear();

  [[nodiscard]] const std::vector<Record>& records() const { return records_; }
  [[nodiscard]] bool full() const;
  /// Whether what the input held at the beginning has arrived, or is no longer waited for.
  [[nodiscard]] bool warm(Input input) const;

 private:
  struct Load {
    std::size_t records = 0;
    std::size_t bytes = 0;

    void add(const Record& record) {
      ++records;
      bytes += record.key.size() + record.bytes.size();
    }
  };

  /// Until the tick is full, or `load` is one part in so many of it.
  template <typename Next>
  void drain_share(Load& load, std::size_t parts, Next next);
  void drain(Input input);
  void add(Record record);

  const Config& config_;
  const LivePorts& ports_;
  const Quarantine& quarantine_;
  Duration started_{};
  std::vector<Record> records_;
  Load load_;  // Of them all.
  Load post_load_;
  Load team_load_;
  Load telemetry_load_;
  Load supervisor_load_;
};

}  // namespace weir
