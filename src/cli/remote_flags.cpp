// The flags of the commands that talk to a running Weir.
#include <fmt/format.h>

#include "cli/command_line.hpp"
#include "cli/control.hpp"
#include "cli/get.hpp"
#include "cli/submit.hpp"
#include "cli/watch.hpp"

namespace weir {
namespace {

const std::string server_group = "Finding Weir (the token is in WEIR_TOKEN)";

struct Flag {
  std::string name;
  std::string value;
  std::string help;
};

void add_flags(CLI::App& command, Filters& values, const std::vector<Flag>& flags) {
  for (const auto& [name, value, help] : flags) {
    command.add_option("--" + name, values[name], help)->option_text(value);
  }
}

void finish_remote(CLI::App& command, RemoteOptions& options, const std::string& examples) {
  command.add_flag("--json", options.json, "Print JSON");
  add_server_options(command, options);
  command.add_option("--config", options.config, "Its settings, in place of --server")
      ->option_text("FILE")
      ->excludes("--server")
      ->group(server_group);
  command.add_option("--shard", options.shard, "Where it has several")
      ->option_text("NAME")
      ->envname("WEIR_SHARD")
      ->group(server_group);
  command.footer("Examples:\n" + examples);
}

void add_job_flags(CLI::App& command, SubmitOptions& options) {
  command.option_defaults()->group("The job (these override a file)");
  add_flags(command, options.fields,
            {{"job", "NAME", "For a name that looks like a file's"},
             {"run", "RUN", "Tells runs of one job apart"},
             {"pool", "PATH", "Such as /ml/vision"},
             {"kind", "KIND", "batch (the default), service, stateful or daemon"},
             {"priority", "N", "Higher is placed first"},
             {"tasks", "N", "How many (default 1)"},
             {"min-tasks", "N", "How many must start together"},
             {"retries", "N", "For each task that fails"},
             {"service-class", "NAME", "One of the configuration's"},
             {"duration", "TIME", "How long it is expected to run"},
             {"max-wait", "TIME", "After this it is dropped"},
             {"spec", "TEXT", "Handed to the executor"}});
  const auto add_switch = [&](const std::string& flag, const std::string& field, bool value,
                              const std::string& help) {
    command.add_flag_callback(
        flag, [&options, field, value] { options.switches[field] = value; }, help);
  };
  add_switch("--migratable", "migratable", true, "Its executors can move it");
  add_switch("--preemptible", "preemptible", true, "It may be evicted (the default for batch)");
  add_switch("--no-preemptible", "preemptible", false, "It may not");
  const auto add_list = [&](const std::string& name, std::vector<std::string>& values,
                            const std::string& value, const std::string& help) {
    command.add_option(name, values, help + "; may be repeated")
        ->option_text(value)
        ->allow_extra_args(false);
  };
  add_list("--after", options.after, "JOB", "One that must succeed first");
  add_list("--label", options.pairs["label"], "KEY=VALUE", "For the affinities of jobs");

  command.option_defaults()->group("Each task");
  add_flags(command, options.resources,
            {{"gpu", "N", "Whole cards, or a share of one such as 0.5"},
             {"gpu-memory", "SIZE", "On each card, such as 20Gi"},
             {"cpu", "CORES", "Such as 4 or 500m"},
             {"memory", "SIZE", "Such as 16Gi"},
             {"bandwidth", "RATE", "Bits a second, such as 10G"}});
  add_flags(command, options.fields,
            {{"max-delay", "TIME", "Along its path, such as 5ms"},
             {"max-loss", "FRACTION", "Along its path, such as 0.001"}});
  add_list("--resource", options.pairs["resource"], "NAME=AMOUNT", "Any other");
  add_list("--model", options.models, "NAME", "A card model that will do");
  add_list("--selector", options.pairs["selector"], "KEY=VALUE", "A label that its node must have");
  command.option_defaults()->group("Options");
}

void add_submit(CommandLine& line) {
  auto [command, options] =
      line.add("submit", "Submit jobs, or replace the description of live ones", &submit);
  command.add_option("WHAT", options.subject, "A job's name, or a file that ends in .yaml")
      ->type_name("");
  command.add_option("-f,--file", options.file, "One job or a list, in YAML (- is standard input)")
      ->option_text("FILE");
  command.add_flag("--replace", options.replace, "Let flags change a live job's pool or resources");
  command.add_flag("--wait", options.wait, "Follow it to its end; exit with 1 unless it succeeds");
  command.add_flag("--dry-run", options.dry_run, "Check it and print the event, with no server");
  add_job_flags(command, options);
  finish_remote(command, options.remote,
                "  weir submit train --gpu 2 --memory 64Gi --bandwidth 10G --pool /ml\n"
                "  weir submit train.yaml --run monday --wait\n"
                "  weir submit -f jobs.yaml --dry-run");
}

void add_cancel(CommandLine& line) {
  auto [command, options] = line.add("cancel", "End jobs, and release their tasks", &cancel);
  command.add_option("JOB", options.jobs, "One or more names")->required()->type_name("");
  command.add_option("--run", options.run, "Where a job has several live ones")->option_text("RUN");
  finish_remote(command, options.remote, "  weir cancel train\n  weir cancel train --run monday");
}

void add_get(CommandLine& line) {
  auto [command, options] =
      line.add("get", "List jobs, nodes, links, pools, decisions, loans and more", &get);
  command
      .add_option("KIND", options.kind,
                  fmt::format("{}; without it, a summary", fmt::join(kinds_to_get, ", ")))
      ->type_name("");
  command.add_option("NAME", options.name, "One of them, in full")->type_name("");
  add_flags(command, options.filters,
            {{"state", "STATE", "Such as waiting, drained or congested"},
             {"condition", "STATE", "Of links; the same as --state"},
             {"reason", "REASON", "Of jobs, such as no_fit"},
             {"pool", "PATH", "Within this pool"},
             {"job", "NAME", "Of this job"},
             {"run", "RUN", "Of this run"},
             {"node", "NAME", "On this node"},
             {"cluster", "NAME", "In this cluster"},
             {"label", "KEY=VALUE", "Of nodes"},
             {"kind", "KIND", "Of cards or decisions"},
             {"model", "NAME", "Of cards"},
             {"search", "TEXT", "A part of the name"},
             {"sort", "ORDER",
              "Jobs: queue, name, recent, gpu. Nodes: name, link, booked.\nLinks: worst, name"}});
  command.add_option("--limit", options.limit, "At most so many (default 100)")
      ->check(CLI::Range(1, 100'000'000))
      ->option_text("N");
  command.add_flag("--all", options.all, "With no limit")->option_text(" ")->excludes("--limit");
  finish_remote(command, options.remote,
                "  weir get jobs --state waiting     the queue, with reasons\n"
                "  weir get links --limit 10         the links that are worst off\n"
                "  weir get link eth0 --node n1      one link, and the tasks on it\n"
                "  weir get pools                    who is using what\n"
                "  weir get jobs --pool /ml --sort gpu --json");
}

void add_watch(CommandLine& line) {
  auto [command, options] = line.add("watch", "Print decisions as they are made", &watch);
  add_flags(command, options.filters,
            {{"job", "NAME", "Only this job's"},
             {"run", "RUN", "Only this run's"},
             {"node", "NAME", "Only this node's"},
             {"pool", "PATH", "Only those within this pool"},
             {"kind", "KIND", "place, release, migrate, status, reject, notice or pong"},
             {"after", "TICK", "Begin in the recent past (default: now)"}});
  command.add_option("--count", options.count, "Stop after so many")
      ->check(CLI::Range(1, 1'000'000'000))
      ->option_text("N");
  finish_remote(command, options.remote,
                "  weir watch --job train\n  weir watch --kind migrate --json");
}

void add_drain(CommandLine& line, bool undo) {
  auto [command, options] =
      undo
          ? line.add("undrain", "Let a drained node or card take work again", &drain)
          : line.add("drain", "Clear a node or a card of its tasks, and keep new ones off", &drain);
  options.undo = undo;
  command.add_option("NODE", options.node, "Its name")->required()->type_name("");
  command.add_option("--card", options.card, "One of its cards alone")->option_text("NAME");
  if (!undo) {
    command.add_flag("--wait", options.wait, "Return only when it holds no task");
  }
  finish_remote(command, options.remote,
                undo ? "  weir undrain n1" : "  weir drain n1 --wait\n  weir drain n1 --card gpu3");
}

void add_migration(CommandLine& line) {
  auto [command, options] =
      line.add("migration", "Pause or resume the start of migrations", &control_migration);
  command.add_option("ACTION", options.action, "Those under way finish all the same")
      ->required()
      ->type_name("")
      ->check(CLI::IsMember({"pause", "resume"}));
  finish_remote(command, options.remote, "  weir migration pause\n  weir migration resume");
}

}  // namespace

void add_server_options(CLI::App& command, RemoteOptions& options) {
  const auto add = [&](const std::string& name, std::optional<std::string>& value,
                       const std::string& text, const std::string& help) {
    command.add_option(name, value, help)->option_text(text)->group(server_group);
  };
  add("--server", options.server, "URL", "Default: WEIR_SERVER, or http://127.0.0.1:8080");
  add("--token-file", options.token_file, "FILE", "In place of WEIR_TOKEN");
  add("--ca-file", options.ca_file, "FILE", "Whom to trust for TLS (default: WEIR_CA_FILE)");
}

void add_remote_commands(CommandLine& line) {
  add_submit(line);
  add_cancel(line);
  add_get(line);
  add_watch(line);
  add_drain(line, false);
  add_drain(line, true);
  add_migration(line);
}

}  // namespace weir
