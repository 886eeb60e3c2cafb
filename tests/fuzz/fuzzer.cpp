// The entry point for libFuzzer. WEIR_FUZZ_TARGET names the target.
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("WEIR_FUZZ_TARGET");
  static const weir::fuzz::Target target = weir::fuzz::targets().at(name != nullptr ? name : "");
  target({std::bit_cast<const char*>(data), size});
  return 0;
}
