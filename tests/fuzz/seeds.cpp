// Writes a first corpus for each fuzz target, and fails unless each target accepts some of it.
#include <fmt/format.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

#include "codec/event_codec.hpp"
#include "connectors/file/journal_file.hpp"
#include "runtime/history.hpp"
#include "tests/fuzz/targets.hpp"

namespace weir::fuzz {
namespace {

namespace fs = std::filesystem;

std::string content_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream{file, std::ios::binary}.rdbuf();
  return text.str();
}

class Corpus {
 public:
  explicit Corpus(fs::path folder) : folder_(std::move(folder)) {}

  void add(std::string_view target, const std::string& bytes) {
    fs::create_directories(folder_ / target);
    const std::string name = fmt::format("seed-{:x}", std::hash<std::string>{}(bytes));
    std::ofstream{folder_ / target / name, std::ios::binary} << bytes;
    if (targets().at(target)(bytes)) {
      fed_.insert(target);
    }
  }

  void add_files(std::string_view target, const fs::path& folder) {
    for (const fs::directory_entry& file : fs::directory_iterator{folder}) {
      if (file.is_regular_file()) {
        add(target, content_of(file));
      }
    }
  }

  void add_events(const fs::path& file) {
    std::ifstream lines{file};
    for (std::string line; std::getline(lines, line);) {
      add("event_json", line);
      const auto decoded = decode_event(line, Format::json);
      if (const auto* event = std::get_if<Event>(&decoded)) {
        add("event_protobuf", encode_event(*event, Format::protobuf));
      }
    }
  }

  void add_journal(const fs::path& file) {
    add("journal_file", content_of(file));
    JournalFileReader log{file};
    JournalReader items;
    while (const std::optional<JournalRecord> record = log.read()) {
      std::optional<JournalItem> item = items.read(record->bytes);
      if (item && item->label.kind == ItemKind::snapshot) {
        add("snapshot_image", encode_image(*decode_snapshot(*item).image));
      } else if (item) {
        JournalEntry entry = decode_journal_entry(*item);
        entry.tick.number = 1;
        add("journal_entry", JournalReader{}.read(encode_journal_entry(entry).at(0))->payload);
      }
    }
  }

  void require_all_fed() const {
    for (const auto& [name, target] : targets()) {
      if (!fed_.contains(name)) {
        throw std::runtime_error(fmt::format("the target {} accepts none of its seeds", name));
      }
    }
  }

 private:
  fs::path folder_;
  std::set<std::string_view> fed_;
};

void write_corpus(const fs::path& root, const fs::path& folder) {
  Corpus corpus{folder};
  for (const fs::directory_entry& scenario : fs::directory_iterator{root / "tests/scenarios"}) {
    corpus.add_events(scenario.path() / "events.jsonl");
  }
  corpus.add_files("config", root / "config");
  corpus.add_files("scenario", root / "config/scenarios");
  corpus.add_journal(root / "tests/file/format_1/journal.weir");
  for (const char* text : {"500m", "1.5Gi", "2e9", "25G", "1h30m", "2026-01-05T00:00:00.5+08:00"}) {
    corpus.add("scalar", text);
  }
  for (
      const char* text :
      {R"(9{"resourceMetrics":[{"scopeMetrics":[{"metrics":[{"name":"DCGM_FI_DEV_GPU_UTIL",
"gauge":{"dataPoints":[{"asInt":"37"}]}}]}]}]})",
       ":net,host=n1,interface=eth0 bytes_recv=1i,drop_in=0i,packets_recv=1i",
       R"(;{"name":"mem","tags":{},"fields":{"total":9,"available":4},"timestamp":1790000000})",
       R"(<{"name":"node_qdisc_backlog","labels":{"device":"eth0"},"value":"37"})",
       R"(=[{"tags":{"source":"a:1","interface_name":"e"},"values":{"/interface/oper-state":"up"}}])",
       R"(>DCGM_FI_DEV_XID_ERRORS{gpu="0",instance="n1:9400"} 79 1790000000000)"}) {
    corpus.add("telemetry", text);
  }
  corpus.add("input_lines", "\xEF\xBB\xBF{}\r\n\n {\"ping\":\"a\"}\n{");
  corpus.add("trace", "sn,cpu_milli,memory_mib,gpu,model\nn1,32000,262144,2,T4\n");
  corpus.add("trace",
             "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,"
             "scheduled_time\np1,1000,1024,1,500,T4|A10,0,60,5\n");
  corpus.require_all_fed();
}

}  // namespace
}  // namespace weir::fuzz

int main(int argc, char** argv) {
  try {
    if (argc != 3) {
      throw std::invalid_argument("usage: fuzz_seeds PROJECT_ROOT CORPUS_FOLDER");
    }
    weir::fuzz::write_corpus(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fuzz_seeds: %s\n", error.what());
    return 1;
  }
}
