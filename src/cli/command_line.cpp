#include "cli/command_line.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <string_view>

namespace weir {

CommandLine::CommandLine() {
  app_.set_version_flag("--version", "weir " WEIR_VERSION);
  app_.require_subcommand(0, 1);
}

int CommandLine::execute(int argc, char** argv) {
  // Set last, since a command would inherit it.
  app_.footer(
      "Examples:\n"
      "  weir demo                            watch jobs avoid and leave a congested link\n"
      "  weir run --config weir.yaml          serve a fleet from Kafka\n"
      "  weir submit train --gpu 2            give a running Weir a job\n"
      "  weir explain train                   ask why it waits, or why it is where it is\n"
      "  weir get links                       see which link is in trouble\n"
      "  weir get pools                       see who is using what\n"
      "  weir replay events.jsonl --auto-ack  see what Weir would decide\n"
      "  weir COMMAND --help                  the options of one command\n\n"
      "Exit status: 0 done, 1 failed or some input rejected, 2 bad usage or an unusable file;\n"
      "and from a running Weir, 3 not found, 4 not allowed, 5 not reachable or not ready.");
  const std::span words{argv + 1, argv + argc};
  if (!words.empty() && std::string_view{words.front()} == "__complete") {
    return complete(app_, words.subspan(1)) ? 0 : 1;
  }
  if (!words.empty() && std::string_view{words.front()} == "__manual") {
    print_manual(app_);
    return 0;
  }
  try {
    app_.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app_.exit(error) == 0 ? 0 : static_cast<int>(Exit::unusable_input);
  }
  if (app_.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app_.help());
    return static_cast<int>(Exit::unusable_input);
  }
  return status_;
}

}  // namespace weir
