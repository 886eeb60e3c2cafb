// An explanation for people: sentences and aligned tables.
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "codec/time.hpp"
#include "debug/explain.hpp"
#include "debug/wording.hpp"

namespace weir::debug {
namespace {

void add_message(Page& page, const std::string& message) {
  if (!message.empty()) {
    page.line("  " + message);
  }
}

void add_job(Page& page, const Explanation& explanation) {
  page.line(
      fmt::format("After {}, {} {}.", to_text(explanation.as_of), to_text(explanation.job.value()),
                  explanation.status ? "is " + status_text(*explanation.status) : "has no status"));
  add_message(page, explanation.status.value_or(JobStatus{}).message);
  if (explanation.trimmed) {
    page.line(fmt::format(
        "No place was decided for it after {}, where the journal begins; see journal.retention.",
        to_text(*explanation.trimmed)));
  }
  Rows places{{"TASK", "ATTEMPT", "PLACE"}};
  for (const auto& [leg, placement] : explanation.booked) {
    places.push_back(
        {std::to_string(leg.task), std::to_string(leg.attempt), place_text(placement)});
  }
  page.table("Its places", std::move(places), ">>");
  Rows rows{{"TIME", "ID", "DECISION"}};
  for (const auto& [header, decision] : explanation.history) {
    rows.push_back({time_text(header.time), to_text(decision.id), decision_text(decision)});
  }
  page.table("Its latest decisions", std::move(rows), "");
}

void add_decision(Page& page, const Explanation& explanation) {
  const auto& [header, decision] = explanation.decision.value();
  const std::string title =
      fmt::format("Decision {}, at {}{}", to_text(decision.id), time_text(header.time),
                  explanation.job ? ", for " + to_text(*explanation.job) : "");
  if (explanation.as_of.tick > 0) {
    page.heading({});
  }
  page.line(title);
  page.line("  " + decision_text(decision));
  add_message(page, message_of(decision));
  if (!explanation.events.empty()) {
    page.heading("Events in that tick");
  }
  for (const Event& event : explanation.events) {
    page.line("  " + encode_event(event, Format::json));
  }
}

void add_question(Page& page, const Choice& choice) {
  const Survey& survey = choice.survey;
  page.heading(fmt::format("In {}, {} asked for {}.", to_text(choice.at),
                           choice.is_move ? "the move" : "a task", demand_text(survey.demand)));
  page.line(fmt::format(
      "{} of {}{} could take it.", survey.fits.size(), counted(survey.nodes(), "node"),
      choice.cluster.empty()
          ? ""
          : fmt::format(" in cluster {}, where its earlier tasks went,", choice.cluster)));
  if (survey.barred > 0) {
    page.line(fmt::format(
        "{} more had room, but {}.", survey.barred,
        choice.is_move
            ? "on the link that it must leave, past a migration budget, owing it an ack, or "
              "against a constraint"
            : "not in its domain or at its home, or against a constraint on other tasks"));
  }
  if (choice.together > 1 && survey.fits.empty()) {
    page.line(
        fmt::format("{} tasks must start together and {} fit. Those count as booked, and this is "
                    "the choice for the next.",
                    choice.together, survey.gang_fitted));
  } else if (choice.together > 1) {
    page.line(fmt::format(
        "{} tasks must start together. This is the choice for the first{}.", choice.together,
        survey.gang_fitted > 0
            ? " or, in a cluster that is too small for all, for the first that does not fit"
            : ""));
  }
  if (choice.taken && (survey.fits.empty() || survey.fits.front().placement != *choice.taken)) {
    page.line(
        fmt::format("The place that was taken, {}, does not come first here: see \"Limits\" in "
                    "docs/debugging.md.",
                    place_text(*choice.taken)));
  }
}

void add_source(Page& page, const Survey& survey) {
  Rows rows{{"LINK", "WHEN", "TRAFFIC", "OTHER TRAFFIC", "DELAY", "LOSS"}};
  for (const auto& [link, outlook] : survey.source_links) {
    for (const auto& [when, level] :
         {std::pair{"measured", outlook.now}, {"forecast", outlook.soon}}) {
      rows.push_back({link, when, to_text(level.used), to_text(level.foreign), to_text(level.delay),
                      percent_text(level.loss)});
    }
  }
  page.table("Readings of the links that it was on", std::move(rows), "<<>>>>");
}

void add_refusals(Page& page, const Survey& survey) {
  Rows rows{{"FILTER", "NODES", "NEAREST", "WHY"}};
  for (const auto& [obstacle, group] : survey.refused | std::views::reverse) {
    rows.push_back(
        {std::string{to_text(obstacle)}, std::to_string(group.nodes), group.node.name,
         group.miss.need + (group.miss.nearest.empty() ? "" : "; it " + group.miss.nearest)});
  }
  page.table("Refused, each node by the first filter that applies", std::move(rows), "<>");
}

void add_scores(Page& page, const Choice& choice, const std::vector<std::size_t>& shown) {
  const auto number = [](double value) { return fmt::format("{:.4f}", value + 0.0); };
  Rows rows{{"RANK", "PLACE", "SCORE"}};
  for (const std::size_t index : shown) {
    const Survey::Fit& fit = choice.survey.fits[index];
    std::vector<std::string> row{std::to_string(index + 1), place_text(fit.placement),
                                 number(fit.score)};
    for (const Rating& rating : fit.ratings) {
      row.push_back(number(rating.value));
      if (rows.size() == 1) {
        rows.front().push_back(absl::AsciiStrToUpper(std::string{rating.score}));
      }
    }
    if (fit.placement == choice.taken) {
      row[1] += ", taken";
    } else if (fit.merit.standing < 0) {
      row[1] += ", a last resort";
    }
    rows.push_back(std::move(row));
  }
  const std::string sides = "><" + std::string(rows.front().size(), '>');
  page.table(
      fmt::format("Scores under {}; the highest wins, and then the oldest node", choice.policy),
      std::move(rows), sides);
}

void add_readings(Page& page, const Survey& survey, const std::vector<std::size_t>& shown) {
  std::vector<const NodeSeen*> nodes;
  for (const std::size_t index : shown) {
    nodes.push_back(&survey.fits[index].node);
  }
  for (const auto& [obstacle, group] : survey.refused | std::views::reverse) {
    nodes.push_back(&group.node);
  }
  Rows hosts{{"NODE", "CLUSTER", "FREE CPU", "OTHER USE", "FREE MEMORY", "OTHER USE", "CARDS"}};
  Rows links{{"NODE", "LINK", "STATE", "RATE", "BOOKED", "SPARE", "OTHER TRAFFIC", "FORECAST",
              "DELAY", "LOSS", "AGE"}};
  for (const NodeSeen* node : nodes) {
    std::vector<std::string> cards;
    for (const auto& [name, card] : node->cards) {
      cards.push_back(
          fmt::format("{} {} free{}", name, to_text(card.free_share),
                      card.foreign_use ? ", other use " + to_text(card.foreign_use) : ""));
    }
    hosts.push_back({node->name, node->cluster, to_text(node->free.cpu), to_text(node->foreign_cpu),
                     to_text(node->free.memory), to_text(node->foreign_memory),
                     fmt::format("{}", fmt::join(cards, "; "))});
    for (const auto& [name, link, age] : node->links) {
      const LinkReading& reading = link.reading;
      links.push_back({node->name, name.name + (name.shared ? " (shared)" : ""),
                       std::string{to_text(link.status)}, to_text(link.rate), to_text(link.booked),
                       to_text(link.spare), to_text(reading.foreign), "+" + to_text(reading.rise),
                       to_text(reading.delay) + (reading.foreseen ? " (forecast)" : ""),
                       percent_text(reading.loss), age ? to_text(*age) : "no sample"});
    }
  }
  page.table("Readings of hosts", std::move(hosts), "<<>>>>");
  page.table("Readings of links", std::move(links), "<<<>>>>>>>>");
}

}  // namespace

std::string explanation_text(const Explanation& explanation, std::size_t places) {
  Page page;
  if (explanation.as_of.tick > 0) {
    add_job(page, explanation);
  }
  if (explanation.decision) {
    add_decision(page, explanation);
  }
  if (const std::optional<Choice>& choice = explanation.choice) {
    const std::vector<std::size_t> shown = shown_fits(*choice, places);
    add_question(page, *choice);
    add_source(page, choice->survey);
    add_refusals(page, choice->survey);
    add_scores(page, *choice, shown);
    add_readings(page, choice->survey, shown);
  }
  return page.text();
}

}  // namespace weir::debug
