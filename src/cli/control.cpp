#include "cli/control.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "cli/terminal.hpp"
#include "codec/config.hpp"
#include "codec/text.hpp"
#include "connectors/file/output.hpp"

namespace weir {
namespace {

constexpr std::size_t most_decisions_printed = 10;
constexpr std::size_t most_runs_named = 10;
constexpr std::chrono::milliseconds drain_poll_pause{500};

bool is_live(const Json& job) {
  return job["state"] == "WAITING" || job["state"] == "RUNNING";
}

/// A cancel of a run that Weir does not know would bar its name, so the run is looked up first.
Json run_to_cancel(Remote& remote, const std::string& name, const std::optional<std::string>& run) {
  if (run) {
    return remote.get(item_path("jobs", name), {{"run", *run}});
  }
  const Json page = remote.list("/v1/jobs", {{"job", name}}, most_runs_named);
  std::vector<std::string> live;
  for (const Json& job : page["items"]) {
    if (is_live(job)) {
      live.push_back(in_quotes(job["run"].get<std::string>()));
    }
  }
  if (live.size() > 1) {
    throw InputError(fmt::format("job {} has several live runs; give one with --run: {}",
                                 in_quotes(name), fmt::join(live, ", ")));
  }
  return remote.get(item_path("jobs", name));
}

bool is_cleared(const Json& node, const std::string& card) {
  return std::ranges::none_of(node["places"], [&](const Json& task) {
    return card.empty() || std::ranges::any_of(task["place"]["cards"], [&](const Json& held) {
             return held["name"] == card;
           });
  });
}

}  // namespace

void send_event(Remote& remote, const Json& event, const std::string& headline, bool as_json) {
  const Json receipt = remote.post(event);
  if (as_json) {
    print_json(receipt, -1);
  } else {
    print_line(headline + '.');
    const Json& decisions = receipt["decisions"];
    for (std::size_t index = 0; index < std::min(decisions.size(), most_decisions_printed);
         ++index) {
      print_line("  " + decision_summary(decision_in(decisions[index]).decision));
    }
    if (decisions.size() > most_decisions_printed) {
      print_line("  and more");
    }
  }
  flush_output();
}

int cancel(const CancelOptions& options) {
  Remote remote{options.remote};
  std::vector<Json> jobs;
  for (const std::string& name : options.jobs) {
    jobs.push_back(run_to_cancel(remote, name, options.run));
  }
  for (const Json& job : jobs) {
    send_event(remote, {{"cancel", {{"job", job["job"]}, {"run", job["run"]}}}},
               job_text(job) + (is_live(job) ? " is cancelled"
                                             : " has already ended as " + cell_text(job["state"])),
               options.remote.json);
  }
  return 0;
}

int drain(const DrainOptions& options) {
  Remote remote{options.remote};
  const std::string node = item_path("nodes", options.node);
  remote.get(node);
  if (!is_utf8(options.card)) {
    throw InputError("--card: is not valid UTF-8");
  }
  const std::string what = options.card.empty()
                               ? "Node " + options.node
                               : fmt::format("Card {} of {}", options.card, options.node);
  send_event(
      remote,
      {{options.undo ? "undrain" : "drain", {{"node", options.node}, {"card", options.card}}}},
      what + (options.undo ? " takes work again" : " takes no new work, and is being cleared"),
      options.remote.json);
  while (options.wait && !is_cleared(remote.get(node), options.card)) {
    std::this_thread::sleep_for(drain_poll_pause);
  }
  if (options.wait && !options.remote.json) {
    print_line(what + " is clear.");
    flush_output();
  }
  return 0;
}

int control_migration(const MigrationOptions& options) {
  Remote remote{options.remote};
  send_event(remote, {{options.action + "_migration", Json::object()}},
             options.action == "pause" ? "Migration is paused; those under way will finish"
                                       : "Migration is resumed",
             options.remote.json);
  return 0;
}

}  // namespace weir
