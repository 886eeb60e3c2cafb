#include "cli/submit.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "cli/control.hpp"
#include "cli/terminal.hpp"
#include "codec/config.hpp"
#include "codec/job_file.hpp"
#include "codec/text.hpp"
#include "connectors/file/output.hpp"
#include "core/model/limits.hpp"
#include "view/answers.hpp"

namespace weir {
namespace {

using namespace std::chrono_literals;

constexpr auto poll_pause = 500ms;
/// Longer than a takeover.
constexpr auto longest_outage = 2min;

/// Throws InputError where it could be either.
bool names_a_file(const std::string& subject) {
  const std::string extension = lower_case(std::filesystem::path{subject}.extension().string());
  if (subject == "-" || subject.starts_with('/') || subject.starts_with('.') ||
      extension == ".yaml" || extension == ".yml" || extension == ".json") {
    return true;
  }
  if (std::error_code ignored; std::filesystem::is_regular_file(subject, ignored)) {
    throw InputError(
        fmt::format("{} is also a file here; give it with -f to read it, or with --job as a name",
                    in_quotes(subject)));
  }
  return false;
}

/// The fields that the flags set, and the flag behind each.
class Overrides {
 public:
  explicit Overrides(const SubmitOptions& options) {
    for (const auto& [flag, value] : options.fields) {
      if (value) {
        fields[key_for("", flag)] = checked(flag, *value);
      }
    }
    for (const auto& [flag, value] : options.resources) {
      if (value) {
        fields["resources"][key_for("resources.", flag)] = checked(flag, *value);
      }
    }
    for (const auto& [flag, value] : options.switches) {
      fields[key_for("", flag)] = value;
    }
    for (const auto& [flag, pairs] : options.pairs) {
      for (const std::string& pair : pairs) {
        add_pair(flag, checked(flag, pair));
      }
    }
    for (const std::string& model : options.models) {
      fields["models"].push_back(checked("model", model));
    }
    for (const std::string& parent : options.after) {
      fields["after"].push_back({{"job", checked("after", parent)}});
    }
  }

  /// "--memory" for "submit.resources.memory".
  [[nodiscard]] std::string blame(const std::string& field) const {
    const auto flag = flags_.find(field);
    return flag != flags_.end() ? flag->second : field;
  }

  Json fields = Json::object();

 private:
  static std::string checked(const std::string& flag, const std::string& value) {
    if (!is_utf8(value)) {
      throw InputError(fmt::format("--{}: {} is not valid UTF-8", flag, in_quotes(value)));
    }
    return value;
  }

  std::string key_for(const std::string& parent, const std::string& flag) {
    std::string key = absl::StrReplaceAll(flag, {{"-", "_"}});
    flags_["submit." + parent + key] = "--" + flag;
    return key;
  }

  void add_pair(const std::string& flag, const std::string& pair) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) {
      throw InputError(fmt::format("--{}: {} is not KEY=VALUE", flag, in_quotes(pair)));
    }
    fields[flag == "selector" ? flag : flag + 's'][pair.substr(0, equals)] =
        pair.substr(equals + 1);
  }

  std::map<std::string, std::string> flags_;
};

SubmitOptions with_subject_settled(SubmitOptions options) {
  if (options.subject && !options.file && names_a_file(*options.subject)) {
    options.file = options.subject;
  } else if (options.subject) {
    options.fields["job"] = options.subject;
  }
  return options;
}

/// An update replaces the whole job, so flags that name only a change would erase the rest.
void refuse_to_erase(Remote& remote, const Json& event) {
  const auto job =
      std::get<Submit>(std::get<Event>(decode_event(event.dump(), Format::json)).payload).job;
  Json live;
  try {
    live = remote.get(item_path("jobs", job->key.name), {{"run", job->key.run}});
  } catch (const CommandFailed& failed) {
    if (failed.exit() == Exit::not_found) {
      return;
    }
    throw;
  }
  const Json pool = job->pool.empty() ? remote.get("/v1/status")["pool"] : Json(job->pool);
  if ((live["state"] == "WAITING" || live["state"] == "RUNNING") &&
      (live["pool"] != pool ||
       live["resources"] != view::amounts_json(amounts_of(job->demand.resources)))) {
    throw CommandFailed(
        Exit::failed,
        printable(fmt::format("{} is live in pool {}, and asks for {}. An update replaces all of "
                              "that: give --replace, or another --run",
                              to_text(job->key), cell_text(live["pool"]), cell_text(live["asked"])),
                  limits::text_bytes));
  }
}

/// All are checked before any is sent.
std::vector<Json> events_of(const SubmitOptions& options) {
  std::vector<std::string> bases{R"({"submit":{}})"};
  if (options.file) {
    bases = load_jobs(*options.file == "-" ? "/dev/stdin" : *options.file);
  } else if (!options.fields.at("job")) {
    throw InputError("submit what? Give a job's name, or a YAML file");
  }
  if (bases.size() > 1 && options.fields.at("job")) {
    throw InputError(
        fmt::format("the file has {} jobs, which cannot all take one name", bases.size()));
  }
  const Overrides overrides{options};
  std::vector<Json> events;
  for (const std::string& base : bases) {
    Json& event = events.emplace_back(Json::parse(base));
    event["submit"].merge_patch(overrides.fields);
    const auto decoded = decode_event(event.dump(), Format::json);
    if (const auto* reject = std::get_if<Reject>(&decoded)) {
      throw InputError(fmt::format("{}: {}", overrides.blame(reject->field), reject->message));
    }
  }
  return events;
}

/// Prints each status, and returns whether the last was SUCCEEDED.
bool await_end(Remote& remote, const Json& job, bool as_json) {
  std::string last;
  for (auto answered = std::chrono::steady_clock::now();; std::this_thread::sleep_for(poll_pause)) {
    Json now;
    try {
      now = remote.get(item_path("jobs", job["job"]), {{"run", job.value("run", "")}});
      answered = std::chrono::steady_clock::now();
    } catch (const CommandFailed& failed) {
      if (failed.exit() != Exit::unavailable ||
          std::chrono::steady_clock::now() - answered > longest_outage) {
        throw;
      }
      continue;
    }
    const std::string state = now["state"];
    const std::string message = now["message"];
    const std::string line =
        fmt::format("{} is {}{}{}", job_text(now), state, message.empty() ? "" : ": ", message);
    if (std::exchange(last, line) != line) {
      as_json ? print_json(now, -1) : print_line(line);
      flush_output();
    }
    if (state != "WAITING" && state != "RUNNING") {
      return state == "SUCCEEDED";
    }
  }
}

}  // namespace

int submit(const SubmitOptions& given) {
  const SubmitOptions options = with_subject_settled(given);
  const std::vector<Json> events = events_of(options);
  if (options.dry_run) {
    for (const Json& event : events) {
      print_json(event, -1);
    }
    flush_output();
    return 0;
  }
  Remote remote{options.remote};
  if (!options.file && !options.replace) {
    refuse_to_erase(remote, events.front());
  }
  for (std::size_t index = 0; index < events.size(); ++index) {
    const std::string job = job_text(events[index]["submit"]);
    try {
      send_event(remote, events[index], job + " is submitted", options.remote.json);
    } catch (const CommandFailed& failed) {
      const std::size_t left = events.size() - index - 1;
      throw CommandFailed(
          failed.exit(),
          fmt::format(
              "job {}: {}{}", in_quotes(job), failed.what(),
              left > 0 ? fmt::format(". The {} after it in the file went unsent", left) : ""));
    }
  }
  bool succeeded = true;
  for (const Json& event : events) {
    succeeded &= !options.wait || await_end(remote, event["submit"], options.remote.json);
  }
  return succeeded ? 0 : 1;
}

}  // namespace weir
