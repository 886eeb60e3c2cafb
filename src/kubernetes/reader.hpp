// Reads what the API sends for a list or a watch.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kubernetes/api.hpp"
#include "kubernetes/pod.hpp"

namespace weir::kubernetes {

/// A page of a list, or an event of a watch.
struct Delivery {
  std::string type;  // Of an event.
  std::string version;
  std::string next_page;
  std::vector<Pod> pods;
  std::vector<Json> others;  // Objects of any other kind, or the Status of an ERROR.
};

class Reader {
 public:
  Reader(Kind kind, std::string scheduler);
  ~Reader();
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  // These throw Unusable for what is no JSON.
  Delivery page(std::string_view bytes);
  Delivery event(std::string_view bytes);

 private:
  struct PodParser;

  std::unique_ptr<PodParser> pods_;  // Null for another kind.
};

}  // namespace weir::kubernetes
