#include "kubernetes/ticket.hpp"

#include "kubernetes/object.hpp"

namespace weir::kubernetes {

std::string to_text(const Ticket& ticket) {
  Json fields{{"pods", ticket.pods}, {"role", ticket.role}};
  for (const auto& [key, value] :
       {std::pair{"shape", &ticket.shape}, std::pair{"presence", &ticket.presence},
        std::pair{"controller", &ticket.controller}, std::pair{"move", &ticket.move},
        std::pair{"leaving", &ticket.leaving}}) {
    if (!value->empty()) {
      fields[key] = *value;
    }
  }
  return to_bytes({{"kubernetes", std::move(fields)}});
}

/// A job that names a pod could have it bound or evicted. Admission keeps teams from sending a
/// supervised one.
std::optional<Ticket> ticket_of(const JobSpec& job, const std::string& cluster) {
  if (job.cluster != cluster || !job.supervised) {
    return std::nullopt;
  }
  const Json whole = Json::parse(job.spec, nullptr, false);
  const Json& fields = at(whole, "kubernetes");
  if (std::ssize(at(fields, "pods")) != job.tasks) {
    return std::nullopt;
  }
  Ticket ticket{.role = static_cast<Ticket::Role>(number(at(fields, "role"))),
                .shape = text(at(fields, "shape")),
                .presence = text(at(fields, "presence")),
                .controller = text(at(fields, "controller")),
                .move = text(at(fields, "move")),
                .leaving = text(at(fields, "leaving"))};
  for (const Json& uid : at(fields, "pods")) {
    ticket.pods.push_back(text(uid));
  }
  return ticket;
}

}  // namespace weir::kubernetes
