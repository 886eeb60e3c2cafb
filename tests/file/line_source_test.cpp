// Each line of an input file is handed out once, whatever is done to the file meanwhile.
#include "connectors/file/line_source.hpp"
#include "core/model/limits.hpp"
#include "tests/file/support.hpp"

namespace weir::test {

struct Tailing : Folder {
  /// "LINE:TEXT" for each record, with "!" and the start of the fault in place of a text.
  std::string take() {
    std::vector<std::string> lines;
    while (const auto record = source->next(Input::events)) {
      lines.push_back(
          fmt::format("{}:{}", record->origin.offset,
                      record->fault.empty() ? record->bytes : "!" + record->fault.substr(0, 18)));
    }
    return fmt::to_string(fmt::join(lines, " "));
  }

  void restart() {
    const auto positions = source->positions();
    source.emplace(path, clock);
    source->seek(positions);
  }

  std::optional<LineSource> source{std::in_place, path, clock};
};

BOOST_FIXTURE_TEST_SUITE(line_source, Tailing)

BOOST_AUTO_TEST_CASE(a_line_counts_with_its_line_feed_and_only_once) {
  append("events.jsonl",
         "\xEF\xBB\xBF"
         "a\r\n\nb");
  BOOST_TEST(take() == "1:a");
  restart();
  BOOST_TEST(take() == "");
  append("events.jsonl", "c\n");
  BOOST_TEST(take() == "3:bc");
}

BOOST_AUTO_TEST_CASE(a_line_past_the_limit_is_one_fault) {
  const std::string huge(3 * limits::record_bytes, 'x');
  append("events.jsonl", huge);
  BOOST_TEST(take() == "");
  append("events.jsonl", huge + "\na\n");
  BOOST_TEST(take() == "1:!the line is longer 2:a");
  restart();
  BOOST_TEST(take() == "");
}

BOOST_AUTO_TEST_CASE(a_file_that_is_moved_away_is_read_to_its_end_first) {
  append("events.jsonl", "a\n");
  BOOST_TEST(take() == "1:a");
  append("events.jsonl", "b\n");
  std::filesystem::rename(path / "events.jsonl", path / "old.jsonl");
  write("events.jsonl", "c\n");
  BOOST_TEST(take() == "2:b 3:!the file was cut s 1:c");
}

BOOST_AUTO_TEST_CASE(a_file_that_was_rewritten_meanwhile_is_said_to_be) {
  append("events.jsonl", "a\n");
  BOOST_TEST(take() == "1:a");
  write("events.jsonl", "b\nc\n");
  restart();
  BOOST_TEST(take() == "2:!the file was cut s 1:b 2:c");
}

BOOST_AUTO_TEST_CASE(a_copy_with_more_lines_in_its_place_is_read_on) {
  append("events.jsonl", "a\n");
  BOOST_TEST(take() == "1:a");
  write("copy", "a\nb\n");
  std::filesystem::rename(path / "copy", path / "events.jsonl");
  BOOST_TEST(take() == "2:b");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weir::test
