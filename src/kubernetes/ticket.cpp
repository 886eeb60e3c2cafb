#include "kubernetes/ticket.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace weir::kubernetes {
namespace {

/// The fields follow it, with a space between them: the role, five words, and the pods.
constexpr std::string_view ticket_mark = "kubernetes/1";
constexpr auto role_names = std::to_array<std::string_view>({"own", "foreign", "stand-in"});
constexpr std::ptrdiff_t words_before_pods = 7;

}  // namespace

std::string to_text(const Ticket& ticket) {
  return fmt::format("{} {} {} {} {} {} {} {}", ticket_mark,
                     role_names.at(static_cast<std::size_t>(ticket.role)), ticket.shape,
                     ticket.presence, ticket.controller, ticket.move, ticket.leaving,
                     fmt::join(ticket.pods, " "));
}

/// A job that names a pod could have it bound or evicted. Admission keeps teams from sending a
/// supervised one.
std::optional<Ticket> ticket_of(const JobSpec& job, const std::string& cluster) {
  if (job.cluster != cluster || !job.supervised) {
    return std::nullopt;
  }
  const std::vector<std::string> words = absl::StrSplit(job.spec, ' ');
  if (std::ssize(words) != words_before_pods + job.tasks || words[0] != ticket_mark) {
    return std::nullopt;
  }
  return Ticket{
      static_cast<Ticket::Role>(std::ranges::find(role_names, words[1]) - role_names.begin()),
      {words.begin() + words_before_pods, words.end()},
      words[2],
      words[3],
      words[4],
      words[5],
      words[6]};
}

}  // namespace weir::kubernetes
