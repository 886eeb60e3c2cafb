// A line on standard error that is rewritten as work goes on, and wiped at the end.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <string>
#include <utility>

namespace weir {

/// It writes nothing unless standard error is a terminal.
class ProgressLine {
 public:
  ProgressLine() = default;
  ~ProgressLine() { show({}); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(std::string text) {
    if (on_terminal_ && text != shown_) {
      shown_ = std::move(text);
      std::fprintf(stderr, "\r%s\x1b[K", shown_.c_str());
    }
  }

 private:
  bool on_terminal_ = ::isatty(STDERR_FILENO) == 1;
  std::string shown_;
};

}  // namespace weir
