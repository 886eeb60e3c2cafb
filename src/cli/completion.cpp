// Shell completion. The scripts only pass the words on, so they never fall behind the flags.
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <map>
#include <vector>

#include "cli/command_line.hpp"
#include "cli/get.hpp"
#include "cli/names.hpp"
#include "codec/text.hpp"

namespace weir {
namespace {

using Words = std::vector<std::string>;

const std::map<std::string, std::string>& completion_scripts() {
  static const std::map<std::string, std::string> scripts{{"bash", R"(_weir() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    printf -v word %q "$word"
    COMPREPLY+=("$word")
  done < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _weir weir
)"},
                                                          {"zsh", R"script(#compdef weir
_weir() {
  local -a found
  found=(${(f)"$("${words[1]}" __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (($#found)); then compadd -- "${found[@]}"; else _files; fi
}
if [[ ${funcstack[1]} == _weir ]]; then _weir "$@"; else compdef _weir weir; fi
)script"},
                                                          {"fish", R"(function __weir_complete
  set -l words (commandline --cut-at-cursor --tokenize --current-process)
  set -l current (commandline --cut-at-cursor --current-token)
  weir __complete $words[2..] "$current" 2>/dev/null; or __fish_complete_path "$current"
end
complete --command weir --no-files --arguments '(__weir_complete)'
)"}};
  return scripts;
}

struct CompletionOptions {
  std::string shell;
};

int print_script(const CompletionOptions& options) {
  fmt::print("{}", completion_scripts().at(options.shell));
  return 0;
}

/// CLI11 describes a set of values as "{a,b}".
Words choices_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const std::size_t open = type.find('{');
  return open == std::string::npos
             ? Words{}
             : absl::StrSplit(type.substr(open + 1, type.find('}') - open - 1), ',');
}

Words values_of(const CLI::Option& option, const std::string& part) {
  const std::string& name = option.get_single_name();
  if (name == "job" || name == "JOB" || name == "node" || name == "NODE") {
    return names_to_complete(lower_case(name) + 's', part);
  }
  return name == "KIND" ? Words(kinds_to_get.begin(), kinds_to_get.end()) : choices_of(option);
}

/// `before` are the words between the command and `part`.
Words candidates_in(const CLI::App& command, const Words& before, const std::string& part) {
  Words given;
  const CLI::Option* awaiting = nullptr;
  for (const std::string& word : before) {
    if (std::exchange(awaiting, nullptr) != nullptr) {
      continue;
    }
    if (!word.starts_with('-')) {
      given.push_back(word);
    } else if (const CLI::Option* flag = command.get_option_no_throw(word);
               flag != nullptr && flag->get_items_expected_min() > 0) {
      awaiting = flag;
    }
  }
  if (awaiting != nullptr) {
    return values_of(*awaiting, part);
  }
  if (part.starts_with('-')) {
    Words flags;
    for (const CLI::Option* option : command.get_options()) {
      for (const std::string& name : option->get_lnames()) {
        flags.push_back("--" + name);
      }
    }
    return flags;
  }
  if (command.get_name() == "explain" && given.empty()) {
    return names_to_complete("jobs", part);
  }
  if (command.get_name() == "get" && given.size() == 1) {
    const bool of_jobs = given.front().starts_with("job");
    return of_jobs || given.front().starts_with("node")
               ? names_to_complete(of_jobs ? "jobs" : "nodes", part)
               : Words{};
  }
  const auto places =
      command.get_options([](const CLI::Option* one) { return one->get_positional(); });
  return given.size() < places.size() || command.get_name() == "cancel"
             ? values_of(*places.at(std::min(given.size(), places.size() - 1)), part)
             : Words{};
}

}  // namespace

void add_completion(CommandLine& line) {
  auto [command, options] =
      line.add("completion", "Print a shell's completion script", &print_script);
  command.add_option("SHELL", options.shell, "The shell")
      ->required()
      ->type_name("")
      ->check(CLI::IsMember({"bash", "fish", "zsh"}));
  command.footer(
      "Examples:\n"
      "  source <(weir completion bash)\n"
      "  weir completion fish >~/.config/fish/completions/weir.fish\n\n"
      "Names of jobs and nodes come from the Weir at WEIR_SERVER.");
}

bool complete(const CLI::App& app, std::span<char*> words) {
  const std::string part = words.empty() ? "" : words.back();
  Words candidates;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (words.size() <= 1) {
      candidates.push_back(command->get_name());
    } else if (command->get_name() == words.front()) {
      candidates = candidates_in(*command, {words.begin() + 1, words.end() - 1}, part);
    }
  }
  std::erase_if(candidates, [&](const std::string& word) {
    return !word.starts_with(part) || !is_printable(word);
  });
  for (const std::string& word : candidates) {
    fmt::print("{}\n", word);
  }
  return !candidates.empty();
}

}  // namespace weir
