// A stand-in for NVML, with two GPUs. The file that WEIR_FAKE_NVML names holds lines of
// "CALL GPU RESULT", where GPU is -1 for the driver's own calls and a result of -1 hangs.
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

namespace {

int result_of(const std::string& call, std::intptr_t gpu) {
  std::ifstream faults{std::getenv("WEIR_FAKE_NVML")};
  std::string name;
  std::intptr_t index = 0;
  for (int result = 0; faults >> name >> index >> result;) {
    if (name == call && index == gpu) {
      return result >= 0 ? result : (usleep(50'000), result_of(call, gpu));
    }
  }
  return 0;
}

template <typename Value>
int answer(const char* call, std::intptr_t gpu, Value* out, Value value) {
  *out = value;
  return result_of(call, gpu);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

const char* nvmlErrorString(int result) {
  return result == 3 ? "Not Supported" : result == 15 ? "GPU is lost" : "Driver Not Loaded";
}

int nvmlInit_v2() {
  return result_of(__func__, -1);
}
int nvmlDeviceGetCount_v2(unsigned* count) {
  return answer(__func__, -1, count, 2U);
}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, std::intptr_t* gpu) {
  return answer<std::intptr_t>(__func__, index, gpu, index);
}

int nvmlDeviceGetUUID(std::intptr_t gpu, char* text, unsigned size) {
  std::snprintf(text, size, "GPU-%td", gpu);
  return result_of(__func__, gpu);
}

int nvmlDeviceGetName(std::intptr_t gpu, char* text, unsigned size) {
  std::snprintf(text, size, "Stand-in");
  return result_of(__func__, gpu);
}

int nvmlDeviceGetMemoryInfo(std::intptr_t gpu, unsigned long long* total) {
  return answer(__func__, gpu, total, 1ULL << 30U);
}
int nvmlDeviceGetMaxPcieLinkGeneration(std::intptr_t gpu, unsigned* out) {
  return answer(__func__, gpu, out, 5U);
}
int nvmlDeviceGetCurrPcieLinkWidth(std::intptr_t gpu, unsigned* out) {
  return answer(__func__, gpu, out, 16U);
}
int nvmlDeviceGetUtilizationRates(std::intptr_t gpu, unsigned* busy) {
  return answer(__func__, gpu, busy, 37U);
}

int nvmlDeviceGetPcieThroughput(std::intptr_t gpu, int direction, unsigned* kilobytes) {
  return answer(__func__, gpu, kilobytes, direction == 1 ? 46'000'000U : 4'000'000U);
}
}
// NOLINTEND(readability-identifier-naming)
