// The command line. Only this file includes CLI11: each command is a function of its options.
#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <cstdio>
#include <exception>
#include <memory>
#include <string>

#include "codec/config.hpp"

namespace weir {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_unusable_input = 2;

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "weir " WEIR_VERSION);
    app_.require_subcommand(0, 1);
  }

  /// Adds a command, and returns it with the options that its flags are to fill in.
  template <typename Options>
  std::pair<CLI::App&, Options&> add(const std::string& name, const std::string& summary,
                                     int (*function)(const Options&)) {
    auto options = std::make_shared<Options>();
    CLI::App& command = *app_.add_subcommand(name, summary);
    command.callback([this, options, function] { status_ = function(*options); });
    return {command, *options};
  }

  int execute(int argc, char** argv) {
    // Set last, since a command would inherit it.
    app_.footer(
        "Examples:\n"
        "  weir demo                            watch a job steered round a congested link\n"
        "  weir run --config weir.yaml          serve a fleet from Kafka\n"
        "  weir replay events.jsonl --auto-ack  see what Weir would decide\n"
        "  weir COMMAND --help                  the options of one command\n\n"
        "Exit status: 0 done, 1 failed or some input rejected, 2 bad usage or an unusable file.");
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : exit_unusable_input;
    }
    if (app_.get_subcommands().empty()) {
      fmt::print(stderr, "{}", app_.help());
      return exit_unusable_input;
    }
    return status_;
  }

 private:
  CLI::App app_{"Weir places work on GPUs and other cards by what their links can carry.", "weir"};
  int status_ = 0;
};

// One function a command: `auto [command, options] = line.add(name, summary, function);`, then
// its flags.

int run_command_line(int argc, char** argv) {
  CommandLine line;
  return line.execute(argc, argv);
}

}  // namespace
}  // namespace weir

int main(int argc, char** argv) {
  try {
    return weir::run_command_line(argc, argv);
  } catch (const weir::InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return weir::exit_unusable_input;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weir: %s\n", error.what());
    return weir::exit_failure;
  }
}
