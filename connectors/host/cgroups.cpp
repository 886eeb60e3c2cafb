#include "connectors/host/cgroups.hpp"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <mntent.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <memory>
#include <sstream>

#include "connectors/host/system.hpp"

namespace weir::host {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::int64_t period_us = 100'000;
constexpr std::int64_t least_quota_us = 1'000;  // The kernel's.
constexpr Duration longest_death = 10s;

/// The folder and those that a workload has made in it, the deepest first.
std::vector<fs::path> with_children(const fs::path& folder) {
  std::vector<fs::path> all{folder};
  std::error_code error;
  for (fs::recursive_directory_iterator at{folder, error}; at != fs::end(at); at.increment(error)) {
    if (at->is_directory(error)) {
      all.push_back(at->path());
    }
  }
  std::ranges::reverse(all);
  return all;
}

}  // namespace

Cgroups::Cgroups() {
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts{setmntent("/proc/self/mounts", "r"),
                                                     &endmntent};
  while (const mntent* mount = mounts ? getmntent(mounts.get()) : nullptr) {
    const std::string_view type = mount->mnt_type;
    if (type == "cgroup2" && !unified_) {
      unified_ = mount->mnt_dir;
    } else if (type == "cgroup" && hasmntopt(mount, "cpu") != nullptr && !old_cpu_) {
      old_cpu_ = mount->mnt_dir;
    }
  }
}

std::vector<fs::path> Cgroups::folders(const std::string& path) const {
  std::vector<fs::path> all;
  for (const auto& root : {unified_, old_cpu_}) {
    if (root) {
      all.push_back(*root / path);
    }
  }
  return all;
}

std::vector<fs::path> Cgroups::doors(const std::string& path) const {
  std::vector<fs::path> all = folders(path);
  for (fs::path& door : all) {
    door /= "cgroup.procs";
  }
  return all;
}

void Cgroups::make(const std::string& path, Milli cpu) const {
  if (!unified_) {
    throw std::runtime_error(
        "cannot make a cgroup: version 2 is not mounted; mount it, or set 'cgroup: off'");
  }
  for (const fs::path& folder : folders(path)) {
    if (std::error_code error; !fs::create_directories(folder, error) && error) {
      fail("make cgroup " + folder.string(), error.value());
    }
  }
  if (cpu) {
    limit_cpu(path, cpu);
  }
}

void Cgroups::limit_cpu(const std::string& path, Milli cpu) const {
  const std::int64_t quota = std::max(cpu.count * (period_us / 1000), least_quota_us);
  if (old_cpu_) {
    write_text(*old_cpu_ / path / "cpu.cfs_period_us", std::to_string(period_us));
    write_text(*old_cpu_ / path / "cpu.cfs_quota_us", std::to_string(quota));
    return;
  }
  // A controller reaches a cgroup only if each one above hands it down.
  fs::path folder = unified_.value();
  for (const fs::path& child : fs::path{path}) {
    if (!fs::exists(folder / child / "cpu.max")) {
      write_text(folder / "cgroup.subtree_control", "+cpu");
    }
    folder /= child;
  }
  write_text(folder / "cpu.max", fmt::format("{} {}", quota, period_us));
}

void Cgroups::mark_packets(const std::string& path, std::uint32_t priority) const {
  const fs::path folder = unified_.value() / path;
  const std::string what = "classify the packets of cgroup " + folder.string();
  // packet->priority = priority; return "let it pass";
  const std::array<bpf_insn, 4> code{{
      {.code = BPF_ALU | BPF_MOV | BPF_K,
       .dst_reg = BPF_REG_2,
       .imm = static_cast<std::int32_t>(priority)},
      {.code = BPF_STX | BPF_MEM | BPF_W,
       .dst_reg = BPF_REG_1,
       .src_reg = BPF_REG_2,
       .off = offsetof(__sk_buff, priority)},
      {.code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0, .imm = 1},
      {.code = BPF_JMP | BPF_EXIT},
  }};
  const int loaded = bpf_prog_load(BPF_PROG_TYPE_CGROUP_SKB, "weir_class", "Apache-2.0",
                                   code.data(), code.size(), nullptr);
  if (loaded < 0) {
    fail(what, -loaded, "CAP_BPF and CAP_NET_ADMIN");
  }
  const Descriptor program{loaded, what};
  const Descriptor cgroup{open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), what};
  // It takes the place of an earlier one, and lives for as long as the cgroup.
  if (const int result = bpf_prog_attach(program.get(), cgroup.get(), BPF_CGROUP_INET_EGRESS, 0);
      result < 0) {
    fail(what, -result, "CAP_NET_ADMIN");
  }
}

bool Cgroups::populated(const std::string& path) const {
  return unified_ &&
         read_text(*unified_ / path / "cgroup.events").value_or("").find("populated 1") !=
             std::string::npos;
}

void Cgroups::signal(const std::string& path, int signal) const {
  for (const fs::path& folder :
       populated(path) ? with_children(*unified_ / path) : std::vector<fs::path>{}) {
    std::istringstream listed{read_text(folder / "cgroup.procs").value_or("")};
    // One that is outside the agent's namespace is listed as 0, which would be the agent's group.
    for (pid_t process = 0; listed >> process;) {
      if (process > 0) {
        kill(process, signal);
      }
    }
  }
}

void Cgroups::remove(const std::string& path) const {
  for (const Duration end = steady_now() + longest_death; populated(path) && steady_now() < end;
       pause(5ms, {})) {
    // Before Linux 5.14 there is no such file, and a process can fork between two rounds.
    if (const fs::path all = *unified_ / path / "cgroup.kill"; fs::exists(all)) {
      write_text(all, "1");
    }
    signal(path, SIGKILL);
  }
  for (const fs::path& top : folders(path)) {
    for (const fs::path& folder : with_children(top)) {
      if (rmdir(folder.c_str()) != 0 && errno != ENOENT) {
        fail("remove cgroup " + folder.string(), errno);
      }
    }
  }
}

}  // namespace weir::host
