// A transaction of the journal file is all or nothing, and its decisions are delivered once.
#include "connectors/file/local_journal.hpp"
#include "tests/file/support.hpp"

namespace weir::test {

/// Two transactions, and the files as they stood between them.
struct TwoCommits : Folder {
  using Chunks = std::vector<std::string>;

  TwoCommits() {
    LocalJournal journal{file, clock};
    journal.claim();
    first_end = commit(journal, {"a"}, "one");
    before = read("journal.weir");
    receipt_before = read(".delivered");
    commit(journal, {"b", "c"}, "two");
    whole = read("journal.weir");
  }

  static std::int64_t commit(LocalJournal& journal, const Chunks& chunks, std::string_view text) {
    journal.begin();
    for (const std::string& chunk : chunks) {
      journal.append(chunk);
    }
    journal.publish("", text);
    return journal.commit({});
  }

  static Chunks rest_of(JournalLog& log) {
    Chunks chunks;
    for (const std::int64_t end = log.extent().end; log.position() < end;) {
      if (const auto record = log.read()) {
        chunks.push_back(record->bytes);
      }
    }
    return chunks;
  }

  /// Starts from what a crash in the second transaction left, and commits another.
  Chunks after_crash(const std::string& left, const std::string& decisions = "one\n") {
    write("journal.weir", left);
    write("decisions.jsonl", decisions);
    write(".delivered", receipt_before);
    return after_restart();
  }

  Chunks after_restart() {
    LocalJournal journal{file, clock};
    journal.claim();
    commit(journal, {"d"}, "three");
    JournalFileReader reader{file};
    return rest_of(reader);
  }

  void check_second_is_undone(const std::string& left) {
    BOOST_TEST(after_crash(left) == (Chunks{"a", "d"}));
    BOOST_TEST(read("decisions.jsonl") == "one\nthree\n");
  }

  std::filesystem::path file = path / "journal.weir";
  std::int64_t first_end = 0;
  std::string before;
  std::string receipt_before;
  std::string whole;
};

BOOST_FIXTURE_TEST_SUITE(local_journal, TwoCommits)

BOOST_AUTO_TEST_CASE(a_last_write_may_be_cut_at_any_byte) {
  for (std::size_t size = before.size(); size < whole.size(); ++size) {
    BOOST_TEST_INFO_SCOPE("cut at " << size);
    check_second_is_undone(whole.substr(0, size));
  }
}

/// After a power cut the file may have its new length, and any part of the write.
BOOST_AUTO_TEST_CASE(a_last_write_may_be_wrong_at_any_byte_or_zero_from_it) {
  for (std::size_t index = before.size(); index < whole.size(); ++index) {
    BOOST_TEST_INFO_SCOPE("torn at " << index);
    std::string left = whole;
    left[index] ^= 1;
    check_second_is_undone(left);
    check_second_is_undone(whole.substr(0, index) + std::string(whole.size() - index, '\0'));
  }
}

BOOST_AUTO_TEST_CASE(the_decisions_of_the_last_commit_may_be_cut_at_any_byte) {
  const std::string decisions = "one\ntwo\n";
  for (std::size_t size = 4; size <= decisions.size(); ++size) {
    for (const std::size_t zeros : {std::size_t{0}, decisions.size() - size}) {
      BOOST_TEST(after_crash(whole, decisions.substr(0, size) + std::string(zeros, '\0')) ==
                 (Chunks{"a", "b", "c", "d"}));
      BOOST_TEST(read("decisions.jsonl") == "one\ntwo\nthree\n");
    }
  }
}

BOOST_AUTO_TEST_CASE(decisions_that_were_moved_away_are_not_written_again) {
  std::filesystem::rename(path / "decisions.jsonl", path / "old.jsonl");
  after_restart();
  BOOST_TEST(read("decisions.jsonl") == "three\n");
}

BOOST_AUTO_TEST_CASE(a_lost_commit_whose_decisions_are_out_is_refused) {
  write("journal.weir", whole.substr(0, whole.size() - 1));
  BOOST_CHECK_EXCEPTION(after_restart(), JournalError, saying("has lost its end"));
  BOOST_TEST(read("journal.weir").size() == whole.size() - 1);
}

BOOST_AUTO_TEST_CASE(a_lost_commit_is_refused_also_when_its_decisions_were_moved_away) {
  std::filesystem::rename(path / "decisions.jsonl", path / "old.jsonl");
  write("journal.weir", whole.substr(0, whole.size() - 1));
  BOOST_CHECK_EXCEPTION(after_restart(), JournalError, saying("has lost its end"));
  std::filesystem::remove(path / "journal.weir");
  BOOST_CHECK_EXCEPTION(after_restart(), JournalError, saying("has lost its end"));
}

BOOST_AUTO_TEST_CASE(damage_before_the_last_write_is_handed_out_and_never_cut_off) {
  std::string left = whole;
  left[FileHeader::bytes] ^= 1;
  BOOST_TEST(after_crash(left) == (Chunks{"", "b", "c", "d"}));
}

BOOST_AUTO_TEST_CASE(a_reader_follows_across_a_trim) {
  LocalJournal journal{file, clock};
  const std::int64_t second_end = journal.claim();
  JournalFileReader follower{file};
  JournalFileReader laggard{file};
  rest_of(follower);
  commit(journal, {"d"}, "three");
  journal.trim(first_end);
  BOOST_TEST(follower.extent().first == 0);  // Not yet worth a copy.
  journal.trim(second_end);
  commit(journal, {"e"}, "four");
  BOOST_TEST(rest_of(follower) == (Chunks{"d", "e"}));
  BOOST_TEST(laggard.extent().first == second_end);
  BOOST_CHECK_EXCEPTION(laggard.read(), JournalError, saying("trimmed away"));
}

BOOST_AUTO_TEST_CASE(a_journal_that_is_changed_under_its_owner_is_named) {
  LocalJournal journal{file, clock};
  journal.claim();
  append("journal.weir", "more");
  BOOST_CHECK_EXCEPTION(commit(journal, {"d"}, ""), JournalError, saying("something else has"));
  write("journal.weir", before);
  BOOST_CHECK_EXCEPTION(commit(journal, {"d"}, ""), JournalError, saying("was cut short"));
  std::filesystem::remove(file);
  BOOST_CHECK_EXCEPTION(commit(journal, {"d"}, ""), JournalError, saying("was deleted"));
}

BOOST_AUTO_TEST_CASE(a_foreign_damaged_or_newer_header_is_named) {
  constexpr std::size_t version_at = 16;
  BOOST_CHECK_EXCEPTION(after_crash("{}"), InputError, saying("is not a journal file"));
  whole[version_at + 8] ^= 1;
  BOOST_CHECK_EXCEPTION(after_crash(whole), JournalError, saying("header is damaged"));
  whole[version_at] = 2;
  BOOST_CHECK_EXCEPTION(after_crash(whole), NewerFormat, saying("has format 2"));
}

BOOST_AUTO_TEST_CASE(a_recording_is_whole_or_refused_and_is_never_continued) {
  BOOST_CHECK_EXCEPTION(JournalFileWriter{file}, InputError, saying("is no recording"));
  std::filesystem::remove(file);
  JournalFileWriter writer{file};
  writer.append("x");
  BOOST_TEST(!std::filesystem::exists(file));
  writer.finish();
  JournalFileReader reader{file};
  BOOST_TEST(rest_of(reader) == Chunks{"x"});
  BOOST_CHECK_EXCEPTION(after_restart(), InputError, saying("is a recording"));
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  BOOST_CHECK_EXCEPTION(JournalFileReader{file}, JournalError, saying("cut short"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weir::test
