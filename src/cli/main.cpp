// The flags of the commands that need no running Weir. Each command is a function of its options.
#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "cli/audit.hpp"
#include "cli/chargeback.hpp"
#include "cli/check_config.hpp"
#include "cli/check_telemetry.hpp"
#include "cli/command_line.hpp"
#include "cli/demo.hpp"
#include "cli/explain.hpp"
#include "cli/forecast.hpp"
#include "cli/record.hpp"
#include "cli/replay.hpp"
#include "cli/run.hpp"
#include "cli/simulate.hpp"
#include "codec/config.hpp"

namespace weir {
namespace {

void add_engine_options(CLI::App& command, EngineOptions& options) {
  command.add_option("--config", options.config, "Settings in YAML")->option_text("FILE");
  command.add_option("--threads", options.threads, "Threads for the actors; changes no decision")
      ->check(CLI::Range(1, 256))
      ->option_text("N");
}

constexpr const char* moment_help =
    "T is a tick (17), a time (2026-01-05T14:30:00Z) or an age (10m).";

CLI::Option* add_shard(CLI::App& command, JournalOptions& options) {
  return command.add_option("--shard", options.shard, "Where the settings have several")
      ->option_text("NAME");
}

CLI::Option* add_from(CLI::App& command, JournalOptions& options) {
  return command.add_option("--from", options.from, "The first tick (default: the earliest)")
      ->option_text("T");
}

CLI::Option* add_until(CLI::App& command, JournalOptions& options) {
  return command.add_option("--until", options.until, "The last tick (default: the latest)")
      ->option_text("T");
}

void add_journal_source(CLI::App& command, std::optional<std::string>& config,
                        JournalOptions& options) {
  command.add_option("--config", config, "The settings of the shard whose journal is read")
      ->option_text("FILE");
  add_shard(command, options);
  command.add_option("--journal", options.file, "A recording, in place of that")
      ->option_text("FILE")
      ->excludes("--config", "--shard");
}

void add_debugger_options(CLI::App& command, ReplayOptions& options) {
  const auto flag = [&](const std::string& name, bool& value, const std::string& help) {
    return command.add_flag(name, value, help)->option_text(" ");
  };
  const auto option = [&](const std::string& name, std::optional<std::string>& value,
                          const std::string& text, const std::string& help) {
    return command.add_option(name, value, help)->option_text(text);
  };
  command.option_defaults()->group("With a journal");
  flag("--journal", options.journal, "Read the configured shard's journal, or FILE as one");
  add_shard(command, options.source);
  add_from(command, options.source);
  add_until(command, options.source);
  option("--job", options.job, "NAME", "Only what concerns this job");
  option("--run", options.run, "RUN", "Only this run of it");
  flag("--events", options.events, "Print each tick's events before its decisions");
  flag("--verify", options.verify, "Decide anew, and stop at the first tick that differs");
  option("--what-if", options.what_if, "FILE",
         "Decide under these settings, and sum up what changes")
      ->excludes("--verify", "--events");
  flag("--json", options.json, "Print that summary as JSON")->needs("--what-if");
  option(
      "--dump", options.dump, "ACTOR",
      "Print its state after --until: fleet, cluster/NAME, node/NAME,\ncard/NODE/NAME or job/NAME")
      ->excludes("--verify", "--events", "--what-if", "--from", "--job");
}

void add_replay(CommandLine& line) {
  auto [command, options] =
      line.add("replay", "Turn a file of events into decisions, or reopen a journal", &replay);
  command
      .add_option("FILE", options.file,
                  "One JSON event a line (- streams standard input), or a recording")
      ->type_name("");
  command.add_flag("--auto-ack", options.auto_ack, "Confirm every command, as executors would");
  command.add_option("--record", options.record, "Also save the run as a recording")
      ->option_text("FILE");
  add_engine_options(command, options.engine);
  add_debugger_options(command, options);
  command.footer(
      fmt::format("Examples:\n"
                  "  weir replay events.jsonl --auto-ack --record run.weir\n"
                  "  echo '{{\"ping\":\"hello\"}}' | weir replay -\n"
                  "  weir replay --journal --config weir.yaml --verify >/dev/null\n"
                  "  weir replay --journal --config weir.yaml --from 1h --job train --events\n"
                  "  weir replay run.weir --until 17 --dump node/n1\n"
                  "  weir replay run.weir --what-if best-fit.yaml\n\n"
                  "{}\nA bad line yields a reject and the replay goes on, to exit with 1.",
                  moment_help));
}

void add_explain(CommandLine& line) {
  auto [command, options] =
      line.add("explain", "Say why a job is where it is, or why a decision was made", &explain);
  command.add_option("WHAT", options.subject, "A job's name, or a decision's id such as 17-0")
      ->type_name("");
  add_journal_source(command, options.config, options.source);
  command.add_option("--job", options.job, "For a job whose name looks like an id")
      ->option_text("NAME")
      ->excludes("WHAT");
  command.add_option("--run", options.run, "Of the job (default: its latest)")->option_text("RUN");
  command.add_option("--task", options.task, "Of the job, from 0")
      ->check(CLI::Range(0, std::numeric_limits<std::int32_t>::max()))
      ->option_text("N");
  add_until(command, options.source);
  command.add_option("--places", options.places, "How many of the best places to show (default 5)")
      ->check(CLI::Range(1, 100'000))
      ->option_text("N");
  command.add_flag("--json", options.json, "Print one JSON object");
  add_server_options(command, options.remote);
  command.get_option("--server")->excludes("--config", "--journal", "--until");
  command.footer(fmt::format(
      "Examples:\n"
      "  weir explain train\n"
      "  weir explain train --config weir.yaml\n"
      "  weir explain train --task 3 --until 10m --config weir.yaml\n"
      "  weir explain 17-0 --journal run.weir\n\n"
      "With --config or --journal it reads the journal, and otherwise asks a running Weir.\n{}",
      moment_help));
}

void add_record(CommandLine& line) {
  auto [command, options] = line.add(
      "record", "Save a stretch of a journal to a file that replays with no broker", &record);
  command.add_option("FILE", options.output, "The recording to write")->required()->type_name("");
  add_journal_source(command, options.config, options.source);
  add_from(command, options.source);
  add_until(command, options.source);
  command.footer(fmt::format(
      "Example:\n  weir record incident.weir --config weir.yaml --from 30m\n\n{}", moment_help));
}

void add_format(CLI::App& command, std::string& format, bool& json) {
  command.add_option("--format", format, "table (the default), csv or json")
      ->check(CLI::IsMember({"table", "csv", "json"}))
      ->option_text("NAME");
  command.add_flag("--json", json, "The same as --format json")
      ->option_text(" ")
      ->excludes("--format");
}

void add_chargeback(CommandLine& line) {
  auto [command, options] =
      line.add("chargeback", "Sum up each pool's resource-hours, own and borrowed", &charge_back);
  add_journal_source(command, options.config, options.source);
  add_from(command, options.source)->description("The start (default: the earliest that is kept)");
  add_until(command, options.source)->description("The end (default: now, or a recording's end)");
  add_format(command, options.format, options.json);
  command.footer(
      fmt::format("Examples:\n"
                  "  weir chargeback --config weir.yaml --from 8h\n"
                  "  weir chargeback --journal run.weir --format csv\n\n{}",
                  moment_help));
}

void add_audit(CommandLine& line) {
  auto [command, options] = line.add(
      "audit", "Check a journal against the rules, and export who got what", &audit_journal);
  add_journal_source(command, options.config, options.source);
  add_from(command, options.source);
  add_until(command, options.source);
  add_format(command, options.format, options.json);
  command.footer(
      fmt::format("Examples:\n"
                  "  weir audit --config weir.yaml --from 24h\n"
                  "  weir audit --journal run.weir --format csv >grants.csv\n\n"
                  "{}\nExits with 1 if a rule was broken.",
                  moment_help));
}

void add_forecast(CommandLine& line) {
  auto [command, options] =
      line.add("forecast", "Forecast each series of a CSV file, as the scheduler would", &forecast);
  command
      .add_option("CSV", options.file,
                  "With the columns series, timestamp_s and value (- is standard input)")
      ->required()
      ->type_name("");
  command.add_option("--horizon", options.horizon, "How far ahead, from 1s to 168h (default 15m)")
      ->option_text("TIME");
  command.footer(
      "Example:\n  weir forecast load.csv --horizon 15m\n\nFor each row it prints what was "
      "expected, at that time, for one horizon later,\nand its 95% bound.");
}

void add_scenario_options(CLI::App& command, SimulateOptions& options) {
  const std::string group = "With a scenario";
  CLI::Option* scenario =
      command.add_option("--scenario", options.scenario, "A fleet, its work and its traffic")
          ->option_text("YAML")
          ->group(group)
          ->excludes("--nodes", "--jobs", "--policy", "--fill", "--config");
  const auto add = [&](const std::string& name, auto& value, const std::string& help) {
    return command.add_option(name, value, help)->needs(scenario)->group(group);
  };
  add("--seeds", options.seeds, "How many seeds to run, from --seed on (default 1)")
      ->check(CLI::Range(1, 100))
      ->option_text("N");
  add("--duration", options.duration, "In place of the scenario's own")->option_text("TIME");
  add("--variants", options.variants, "Such as weir,no-prediction,static (default all)")
      ->delimiter(',')
      ->option_text("LIST");
  add("--series", options.series, "The folder of its owners' and carbon series (default: its own)")
      ->option_text("DIR");
  add("--html", options.html, "Also write a report with plots")->option_text("FILE");
}

void add_simulate(CommandLine& line) {
  auto [command, options] = line.add(
      "simulate", "Run a scenario, or one of Alibaba's GPU traces, through the engine", &simulate);
  command.add_option("--nodes", options.nodes, "The node list; optional for the 2025 trace")
      ->option_text("CSV");
  command.add_option("--jobs", options.jobs, "The 2023 pod list, or the 2025 instance list")
      ->option_text("CSV");
  const std::vector<std::string> policies(placement_policies.begin(), placement_policies.end());
  command.add_option("--policy", options.policy, CLI::detail::join(policies, ", "))
      ->check(CLI::IsMember(policies))
      ->option_text("NAME");
  command
      .add_option("--fill", options.fill,
                  "Ignore the times: shuffle the pods, and let them arrive and stay\n"
                  "until they ask for this many times the fleet's GPUs")
      ->option_text("RATIO");
  command.add_option("--seed", options.seed, "Of a scenario or a fill's shuffle (default 1)")
      ->check(CLI::Range(std::int64_t{0}, std::numeric_limits<std::int64_t>::max()))
      ->option_text("N");
  command.add_flag("--json", options.json, "Print the summary as one JSON object");
  add_engine_options(command, options.engine);
  add_scenario_options(command, options);
  command.footer(
      "Examples:\n"
      "  weir simulate --scenario config/scenarios/surge.yaml --seeds 10 --html surge.html\n"
      "  weir simulate --nodes nodes.csv --jobs pods.csv\n"
      "  weir simulate --nodes nodes.csv --jobs pods.csv --fill 1.3 --policy best-fit --json\n"
      "  weir simulate --jobs disaggregated_DLRM_trace.csv\n\n"
      "A 2025 list runs twice, with a pool for each application: elastic, and as fixed quotas.\n"
      "With a scenario, --threads is how many runs go at once (default one a core).\n"
      "The traces are in github.com/alibaba/clusterdata: cluster-trace-gpu-v2023 and -v2025.");
}

void add_demo(CommandLine& line) {
  auto [command, options] =
      line.add("demo", "Watch Weir schedule a simulated fleet, on an embedded broker", &demo);
  command.add_option("--duration", options.duration, "How long it runs (default 20s)")
      ->option_text("TIME");
  command
      .add_option("--listen", options.listen,
                  "For the dashboard (default 127.0.0.1:8080, or a free port)")
      ->option_text("HOST:PORT");
  command.footer("Example:\n  weir demo --duration 10m");
}

void add_run(CommandLine& line) {
  auto [command, options] = line.add("run", "Serve a fleet, until SIGTERM", &run);
  command.add_option("--config", options.config, "Settings in YAML")
      ->required()
      ->option_text("FILE");
  command.footer(
      "Example:\n  weir run --config weir.yaml\n\nExit status: 0 stopped, 1 failed, 2 unusable "
      "configuration.");
}

void add_check_config(CommandLine& line) {
  auto [command, options] =
      line.add("check-config", "Check a file of settings, with no network", &check_config);
  command.add_option("FILE", options.file, "Settings in YAML")->required()->type_name("");
  command.footer(
      "Example:\n  weir check-config weir.yaml\n\nExits with 0, or with 2 and the file, line, key "
      "and cause of each fault.");
}

void add_check_telemetry(CommandLine& line) {
  auto [command, options] =
      line.add("check-telemetry", "Show what Weir makes of a collector's topic, endpoint or file",
               &check_telemetry);
  const auto option = [&command = command](const std::string& name, auto& value,
                                           const std::string& text, const std::string& help) {
    return command.add_option(name, value, help)->option_text(text);
  };
  command
      .add_option("SOURCE", options.sources, "Files (- is standard input), or addresses to scrape")
      ->type_name("");
  option("--topic", options.topic, "NAME", "Read its last two minutes, and listen")
      ->excludes("SOURCE");
  option("--brokers", options.brokers, "HOST:PORT", "In place of kafka.brokers");
  option("--format", options.format, "NAME",
         "otlp_proto, otlp_json, influx, telegraf_json, prometheus_json,\ngnmic or prometheus "
         "(default: a file's is recognised)");
  option("--node", options.node, "NAME", "The node that all values are about");
  option("--config", options.config, "FILE",
         "Its brokers and mappings; alone, each of its sources is checked");
  option("--shard", options.shard, "NAME", "Where the settings have several")->needs("--config");
  command.add_flag("--fleet", options.fleet, "Match the names to the nodes in the shard's journal")
      ->option_text(" ")
      ->needs("--config");
  option("--interval", options.interval, "TIME",
         "Between two scrapes (default 1s), or between files with no times");
  option("--duration", options.duration, "TIME", "How long a topic is listened to (default 5s)");
  command.add_flag("--json", options.json, "Print one JSON object for each source");
  command.footer(
      "Examples:\n"
      "  weir check-telemetry http://n1:9100/metrics\n"
      "  weir check-telemetry --topic otlp_metrics --format otlp_proto --brokers kafka:9092\n"
      "  weir check-telemetry first.prom second.prom --interval 15s\n"
      "  weir check-telemetry --config weir.yaml --fleet\n\n"
      "Exits with 1 if something cannot be read, or if nothing is of use.");
}

int run_command_line(int argc, char** argv) {
  CommandLine line;
  add_demo(line);
  add_run(line);
  add_remote_commands(line);
  add_explain(line);
  add_replay(line);
  add_record(line);
  add_chargeback(line);
  add_audit(line);
  add_forecast(line);
  add_simulate(line);
  add_check_config(line);
  add_check_telemetry(line);
  add_completion(line);
  return line.execute(argc, argv);
}

}  // namespace
}  // namespace weir

int main(int argc, char** argv) {
  try {
    return weir::run_command_line(argc, argv);
  } catch (const weir::InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return static_cast<int>(weir::Exit::unusable_input);
  } catch (const weir::CommandFailed& failed) {
    std::fprintf(stderr, "%s\n", failed.what());
    return static_cast<int>(failed.exit());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weir: %s\n", error.what());
    return static_cast<int>(weir::Exit::failed);
  }
}
