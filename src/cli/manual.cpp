// The manual page, from the same texts as `--help`.
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "cli/command_line.hpp"

namespace weir {
namespace {

constexpr std::string_view manual_ending = R"(.SH ENVIRONMENT
.TP
.B WEIR_SERVER
The URL of a running Weir. The default is http://127.0.0.1:8080.
.TP
.B WEIR_TOKEN
The secret of one of its tokens.
.TP
.B WEIR_CA_FILE
The certificates to trust for TLS, in place of the system's.
.TP
.B WEIR_SHARD
The shard, where it has several.
.TP
.B NO_COLOR
Turns colour off on a terminal too.
.SH FILES
.TP
.I /etc/weir/weir.yaml
The settings of the systemd unit.
.TP
.I /usr/share/weir
The schemas, example settings, alert rules and example clients.
.TP
.I /usr/share/doc/weir
The manual in full.
)";

/// No line of the result is a request, whatever it begins with.
std::string in_roff(const std::string& text) {
  return "\\&" +
         absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"\n", "\n\\&"}});
}

/// What is indented stays as it is, and the rest is filled.
void print_footer(const std::string& footer) {
  for (const auto part : absl::StrSplit(footer, "\n\n", absl::SkipEmpty{})) {
    const std::string paragraph{part};
    const bool listing = paragraph.find("\n  ") != std::string::npos;
    fmt::print(".PP\n{}{}\n{}", listing ? ".nf\n" : "", in_roff(paragraph), listing ? ".fi\n" : "");
  }
}

void print_command(const CLI::App& command) {
  fmt::print(".SS weir {}\n{}.\n", in_roff(command.get_name()), in_roff(command.get_description()));
  for (const CLI::Option* option : command.get_options()) {
    if (option != command.get_help_ptr()) {
      fmt::print(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", in_roff(option->get_name(false, true)),
                 in_roff(option->get_option_text()), in_roff(option->get_description()));
    }
  }
  print_footer(command.get_footer());
}

}  // namespace

void print_manual(const CLI::App& app) {
  fmt::print(
      ".TH WEIR 1 \"\" \"weir {}\"\n.SH NAME\nweir \\- schedule work on accelerator cards by what "
      "their links can carry\n.SH SYNOPSIS\n.B weir\n.I COMMAND\n.RI [ OPTION ]...\n.SH "
      "DESCRIPTION\n{}\n",
      WEIR_VERSION, in_roff(app.get_description()));
  print_footer(app.get_footer());
  fmt::print(".SH COMMANDS\n");
  for (const CLI::App* command : app.get_subcommands({})) {
    print_command(*command);
  }
  fmt::print("{}", manual_ending);
}

}  // namespace weir
