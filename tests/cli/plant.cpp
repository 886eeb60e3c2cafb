// Copies a recording, with every task that was placed on one node put on another.
#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "codec/journal_codec.hpp"
#include "connectors/file/journal_file.hpp"
#include "debug/tape.hpp"

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  weir::JournalFileReader in(words.at(0));
  weir::JournalFileWriter out(words.at(1));
  weir::debug::Tape tape(in, {});
  while (auto entry = tape.next()) {
    for (weir::Effect& effect : entry->effects) {
      if (auto* placed = std::get_if<weir::Placed>(&effect.change);
          placed != nullptr && placed->placement.node == words.at(2)) {
        placed->placement.node = words.at(3);
      }
    }
    entry->base = 0;
    std::ranges::for_each(weir::encode_journal_entry(*entry),
                          [&](const std::string& chunk) { out.append(chunk); });
  }
  out.finish();
  return 0;
} catch (const std::exception& error) {
  std::cerr << "usage: plant IN OUT FROM_NODE TO_NODE: " << error.what() << '\n';
  return 2;
}
