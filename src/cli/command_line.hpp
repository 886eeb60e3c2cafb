// The tree of commands and flags. Only the files of its library include CLI11.
#pragma once

#include <CLI/CLI.hpp>

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "cli/remote_options.hpp"

namespace weir {

class CommandLine {
 public:
  CommandLine();

  /// Adds a command, and returns it with the options that its flags are to fill in.
  template <typename Options>
  std::pair<CLI::App&, Options&> add(const std::string& name, const std::string& summary,
                                     int (*function)(const Options&)) {
    auto options = std::make_shared<Options>();
    CLI::App& command = *app_.add_subcommand(name, summary);
    command.callback([this, options, function] { status_ = function(*options); });
    return {command, *options};
  }

  int execute(int argc, char** argv);

 private:
  CLI::App app_{"Weir places work on GPUs and other cards by what their links can carry.", "weir"};
  int status_ = 0;
};

/// Those that say where a running Weir is, but for `--config` and `--shard`.
void add_server_options(CLI::App& command, RemoteOptions& options);
void add_remote_commands(CommandLine& line);

void add_completion(CommandLine& line);
/// Prints what the last word could be, one a line, and returns whether there is any. The shells'
/// scripts call this.
bool complete(const CLI::App& app, std::span<char*> words);

/// Prints the manual page, in roff.
void print_manual(const CLI::App& app);

}  // namespace weir
