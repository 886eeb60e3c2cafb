// An explanation for programs. docs/debugging.md lists its members.
#include <ranges>

#include "debug/explain.hpp"
#include "debug/fields_json.hpp"
#include "debug/wording.hpp"

namespace weir::debug {
namespace {

Json published_json(const PublishedDecision& published) {
  return Json::parse(encode_decision(published.header, published.decision, Format::json));
}

double in_milliseconds(Duration duration) {
  return std::chrono::duration<double, std::milli>(duration).count();
}

Json level_json(const LinkLevel& level) {
  return {{"used_bps", level.used.count},
          {"other_bps", level.foreign.count},
          {"delay_ms", in_milliseconds(level.delay)},
          {"loss", level.loss}};
}

Json readings_json(const NodeSeen& node) {
  Json json{{"free_cpu", json_of(node.free.cpu)},
            {"free_memory_bytes", node.free.memory.count},
            {"other_cpu", json_of(node.foreign_cpu)},
            {"other_memory_bytes", node.foreign_memory.count},
            {"cards", Json::array()},
            {"links", Json::array()}};
  for (const auto& [name, card] : node.cards) {
    json["cards"].push_back({{"name", name},
                             {"free", json_of(card.free_share)},
                             {"free_memory_bytes", card.free_memory.count},
                             {"other_use", json_of(card.foreign_use)}});
  }
  for (const auto& [name, link, age] : node.links) {
    json["links"].push_back({{"name", name.name},
                             {"shared", name.shared},
                             {"state", to_text(link.status)},
                             {"rate_bps", link.rate.count},
                             {"booked_bps", link.booked.count},
                             {"spare_bps", link.spare.count},
                             {"other_bps", link.reading.foreign.count},
                             {"forecast_rise_bps", link.reading.rise.count},
                             {"delay_ms", in_milliseconds(link.reading.delay)},
                             {"loss", link.reading.loss},
                             {"forecast", link.reading.foreseen},
                             {"age", json_of(age)}});
  }
  return json;
}

Json choice_json(const Choice& choice, std::size_t places) {
  const Survey& survey = choice.survey;
  Json json{{"tick", choice.at.tick},
            {"time", json_of(choice.at.time)},
            {"kind", choice.is_move ? "move" : "place"},
            {"policy", choice.policy},
            {"asked", demand_text(survey.demand)},
            {"cluster", choice.cluster.empty() ? Json{} : Json(choice.cluster)},
            {"together", choice.together},
            {"gang_fitted", survey.gang_fitted},
            {"nodes", survey.nodes()},
            {"fitting", survey.fits.size()},
            {"barred", survey.barred},
            {"source_links", Json::array()},
            {"refused", Json::array()},
            {"places", Json::array()}};
  for (const auto& [link, outlook] : survey.source_links) {
    json["source_links"].push_back({{"name", link},
                                    {"measured", level_json(outlook.now)},
                                    {"forecast", level_json(outlook.soon)}});
  }
  for (const auto& [obstacle, group] : survey.refused | std::views::reverse) {
    json["refused"].push_back({{"filter", to_text(obstacle)},
                               {"nodes", group.nodes},
                               {"nearest", group.node.name},
                               {"need", group.miss.need},
                               {"found", group.miss.nearest},
                               {"readings", readings_json(group.node)}});
  }
  for (const std::size_t index : shown_fits(choice, places)) {
    const Survey::Fit& fit = survey.fits[index];
    Json parts = Json::object();
    for (const Rating& rating : fit.ratings) {
      parts[rating.score] = rating.value;
    }
    json["places"].push_back({{"rank", index + 1},
                              {"cluster", fit.node.cluster},
                              {"node", fit.node.name},
                              {"taken", fit.placement == choice.taken},
                              {"last_resort", fit.merit.standing < 0},
                              {"score", fit.score},
                              {"parts", std::move(parts)},
                              {"readings", readings_json(fit.node)}});
  }
  return json;
}

}  // namespace

std::string explanation_json(const Explanation& explanation, std::size_t places) {
  Json json = Json::object();
  if (explanation.job) {
    json["job"] = explanation.job->name;
    json["run"] = explanation.job->run;
  }
  if (explanation.as_of.tick > 0) {
    json["tick"] = explanation.as_of.tick;
    json["status"] = json_of(explanation.status);
    json["trimmed_up_to"] = explanation.trimmed ? Json(explanation.trimmed->tick) : Json{};
    json["booked"] = Json::array();
    for (const auto& [leg, placement] : explanation.booked) {
      json["booked"].push_back(
          {{"task", leg.task}, {"attempt", leg.attempt}, {"node", placement.node}});
    }
    Json& history = json["history"] = Json::array();
    for (const PublishedDecision& published : explanation.history) {
      history.push_back(published_json(published));
    }
  }
  if (explanation.decision) {
    json["decision"] = published_json(*explanation.decision);
    Json& events = json["events"] = Json::array();
    for (const Event& event : explanation.events) {
      events.push_back(Json::parse(encode_event(event, Format::json)));
    }
  }
  if (explanation.choice) {
    json["choice"] = choice_json(*explanation.choice, places);
  }
  return json_text(json);
}

}  // namespace weir::debug
