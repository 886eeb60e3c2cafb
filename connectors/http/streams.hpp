// The live streams of one shard's decisions. Each reads from the board at its client's pace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>

#include "connectors/http/message.hpp"
#include "view/answers.hpp"

namespace weir::http {

inline constexpr std::size_t most_streams = 128;
/// Of those, for the tokens that are bound to one pool.
inline constexpr std::size_t most_streams_of_a_pool = 16;

class Streams {
 public:
  enum class Rest : std::uint8_t { nothing, ready, held_up };

  /// From the tick after the parameter `after`, or from now. Throws view::BadQuery.
  void add(const view::Board& board, const view::Query& query,
           const std::shared_ptr<Responder>& responder);
  /// Sends each a bounded part of what it lacks, and says what is left.
  Rest pump(const view::Board& board);
  void end_all();

 private:
  struct Stream {
    std::shared_ptr<Responder> responder;
    std::string scope;
    view::DecisionFilter filter;
    std::size_t next = 0;  // Counts all decisions that the board has had.
  };

  static void advance(const view::Board& board, Stream& stream);

  std::list<Stream> streams_;
};

}  // namespace weir::http
