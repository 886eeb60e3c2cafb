// One page of a list, picked in one pass. Its cursor names the last item, so that later changes to
// the list neither repeat nor skip an item that has kept its rank.
#pragma once

#include <absl/strings/escaping.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "view/answers.hpp"

namespace weir::view {

inline constexpr std::int64_t usual_page = 100;
inline constexpr std::int64_t largest_page = 1'000;
/// A page takes no further item once it is this large.
inline constexpr std::size_t page_bytes = std::size_t{1024} * 1024;

/// Lower comes first. Numbers within names count by value: n2 comes before n10.
struct Rank {
  std::array<double, 3> figures{};
  // These must outlive the pager.
  const char* name = "";
  const char* part = "";

  bool operator<(const Rank& other) const {
    if (figures != other.figures) {
      return figures < other.figures;
    }
    const int order = strverscmp(name, other.name);
    return order != 0 ? order < 0 : strverscmp(part, other.part) < 0;
  }
};

template <typename Item>
class Pager {
 public:
  explicit Pager(const Query& query, std::int64_t largest = largest_page)
      : limit_(static_cast<std::size_t>(
            query.number("limit", 1, largest).value_or(std::min(usual_page, largest)))) {
    if (const std::optional<std::string> cursor = query.text("cursor")) {
      read_cursor(*cursor);
    }
  }
  Pager(const Pager&) = delete;
  Pager& operator=(const Pager&) = delete;
  ~Pager() = default;

  /// No two items have one rank.
  void offer(const Rank& rank, const Item& item) {
    ++total_;
    if ((after_ && !(*after_ < rank)) || (best_.size() > limit_ && best_.front().first < rank)) {
      return;
    }
    best_.emplace_back(rank, item);
    std::ranges::push_heap(best_, std::less{}, &Entry::first);
    if (best_.size() > limit_ + 1) {
      std::ranges::pop_heap(best_, std::less{}, &Entry::first);
      best_.pop_back();
    }
  }

  template <typename Describe>
  Json page(const Board& board, Describe describe) {
    std::ranges::sort_heap(best_, std::less{}, &Entry::first);
    Json json = stamped(board);
    json["total"] = total_;
    json["next"] = nullptr;
    Json items = Json::array();
    for (std::size_t bytes = 0;
         items.size() < std::min(best_.size(), limit_) && bytes < page_bytes;) {
      items.push_back(describe(best_[items.size()].second));
      bytes += debug::json_text(items.back(), -1).size();
    }
    if (items.size() < best_.size()) {
      const Rank& last = best_[items.size() - 1].first;
      json["next"] = absl::WebSafeBase64Escape(Json{last.figures, last.name, last.part}.dump());
    }
    json["items"] = std::move(items);
    return json;
  }

 private:
  using Entry = std::pair<Rank, Item>;

  void read_cursor(const std::string& cursor) {
    try {
      std::string text;
      absl::WebSafeBase64Unescape(cursor, &text);
      const Json json = Json::parse(text);
      names_ = {json.at(1).get<std::string>(), json.at(2).get<std::string>()};
      after_ = {json.at(0).get<std::array<double, 3>>(), names_.first.c_str(),
                names_.second.c_str()};
    } catch (const Json::exception&) {
      throw BadQuery{"cursor", "is not the `next` of an earlier page"};
    }
  }

  std::size_t limit_;
  std::pair<std::string, std::string> names_;  // Of `after_`.
  std::optional<Rank> after_;
  std::int64_t total_ = 0;
  std::vector<Entry> best_;  // A heap, with one more than the limit.
};

}  // namespace weir::view
