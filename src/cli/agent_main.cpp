// The flags of `weir-agent`.
#include <unistd.h>

#include <CLI/CLI.hpp>

#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "cli/remote_options.hpp"
#include "connectors/agent/service.hpp"
#include "connectors/kafka/properties.hpp"
#include "connectors/system/stop_signals.hpp"
#include "runtime/log.hpp"

namespace weir {
namespace {

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

Exit run_agent(int argc, char** argv) {
  CLI::App app{"Measures a host for Weir, and carries out Weir's decisions on it.", "weir-agent"};
  std::optional<std::string> file;
  agent::Mode mode;
  std::optional<std::string> name;
  bool describe = false;
  bool check = false;
  app.set_version_flag("--version", "weir-agent " WEIR_VERSION);
  app.add_option("--config", file, "Settings in YAML")->option_text("FILE");
  app.add_option("--node", name,
                 "The node's name, unless the settings give one; by default the host's")
      ->option_text("NAME");
  app.add_flag("--dry-run", mode.dry_run, "Change and send nothing; print what would be done");
  app.add_flag("--stdio", mode.stdio,
               "Read decisions and write events as JSON lines, with no Kafka");
  app.add_flag("--describe", describe, "Print what the host has and one sample, and exit");
  app.add_flag("--check", check, "Check the settings, and exit");
  app.footer(
      "Examples:\n"
      "  weir-agent --describe\n"
      "  weir-agent --config agent.yaml\n"
      "  weir replay events.jsonl | weir-agent --config agent.yaml --stdio --dry-run\n\n"
      "Exit status: 0 stopped, 1 failed, 2 bad usage or an unusable file.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Exit::done : Exit::unusable_input;
  }
  if (!file && !describe) {
    throw InputError("give --config FILE; or --describe, to see what this host has");
  }
  const agent::AgentConfig config = agent::load_agent_config(file, name.value_or(host_name()));
  if (config.logs_json) {
    log_as_json();
  }
  for (const auto& [hook, command] : config.hooks) {
    if (access(command.front().c_str(), X_OK) != 0) {
      log(Severity::warning,
          "hook " + std::string{name_of(hook)} + ": cannot run " + command.front());
    }
  }
  if (check) {
    kafka::check_properties(config.kafka);
    std::puts("ok");
  } else if (describe) {
    agent::describe(config);
  } else {
    std::signal(SIGPIPE, SIG_IGN);
    const StopSignals signals;
    agent::serve(config, mode, signals.token());
    log(Severity::info, "stopped; the tasks run on");
  }
  return Exit::done;
}

}  // namespace
}  // namespace weir

int main(int argc, char** argv) {
  weir::Exit status = weir::Exit::failed;
  try {
    status = weir::run_agent(argc, argv);
  } catch (const weir::InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = weir::Exit::unusable_input;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weir-agent: %s\n", error.what());
  }
  // The GPU driver's own clean-up would wait for a call that hangs.
  std::fflush(stdout);
  std::_Exit(static_cast<int>(status));
}
