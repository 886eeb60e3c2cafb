#include "core/objectives/tariffs.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "core/model/dump.hpp"
#include "core/model/lookup.hpp"

namespace weir {

void Tariffs::apply(const TariffSet& set) {
  auto& profiles = profiles_[set.cluster];
  for (std::size_t rate = 0; rate < profiles.size(); ++rate) {
    if (const std::optional<double> value = set.tariff.at(rate)) {
      std::optional<DayProfile>& profile = profiles.at(rate);
      (profile ? *profile : profile.emplace()).observe(set.at, *value);
    }
  }
  book_.reset();
}

const std::shared_ptr<const RateBook>& Tariffs::book() const {
  if (book_ || profiles_.empty()) {
    return book_;
  }
  RateBook book;
  for (std::size_t rate = 0; rate < rate_names.size(); ++rate) {
    std::optional<double> highest;
    for (const auto& [cluster, profiles] : profiles_) {
      if (const auto& profile = profiles.at(rate)) {
        highest = std::max(highest, std::optional{profile->latest()});
      }
    }
    book.highest.at(rate) = highest.value_or(0);
    for (const auto& [cluster, profiles] : profiles_) {
      const auto& profile = profiles.at(rate);
      book.by_cluster[cluster].at(rate) = profile ? profile->latest() : book.highest.at(rate);
    }
  }
  book_ = std::make_shared<const RateBook>(std::move(book));
  return book_;
}

std::vector<Rates> Tariffs::expected(const std::string& cluster, WallTime now,
                                     std::size_t quarters) const {
  std::vector<Rates> course(quarters, book()->of(cluster));
  const auto* profiles = lookup(profiles_, cluster);
  for (std::size_t rate = 0; profiles != nullptr && rate < profiles->size(); ++rate) {
    if (const auto& profile = profiles->at(rate)) {
      const std::vector<double> values = profile->expected(now, quarters);
      for (std::size_t quarter = 0; quarter < quarters; ++quarter) {
        course[quarter].at(rate) = values[quarter];
      }
    }
  }
  return course;
}

std::string Tariffs::describe() const {
  std::string text;
  for (const auto& [cluster, profiles] : profiles_) {
    text += fmt::format("tariff {} {}\n", dump(cluster), fmt::join(book()->of(cluster), " "));
  }
  return text;
}

}  // namespace weir
