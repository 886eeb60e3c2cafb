#include "connectors/file/output.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace weir {
namespace {

void check(bool succeeded) {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

}  // namespace

void write_line(std::string_view text) {
  check(std::fwrite(text.data(), 1, text.size(), stdout) == text.size() &&
        std::fputc('\n', stdout) != EOF);
}

void flush_output() {
  check(std::fflush(stdout) == 0);
}

}  // namespace weir
