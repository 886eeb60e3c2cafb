#include <fmt/format.h>

#include "codec/text.hpp"
#include "view/pager.hpp"

namespace weir::view {
namespace {

constexpr auto migration_states =
    std::to_array<std::string_view>({"MOVING", "DONE", "ABORTED", "INTERRUPTED"});

template <typename Visit>
void each_migration(const Board& board, const Query& query, Visit visit) {
  const auto if_seen = [&](const MigrationStory& story) {
    if (query.sees(story.job->pool)) {
      visit(story);
    }
  };
  for (const auto& [id, story] : board.migrations().moving()) {
    if_seen(story);
  }
  std::ranges::for_each(board.migrations().ended(), if_seen);
}

Json migration_json(const MigrationStory& story) {
  Json steps = Json::array();
  for (std::size_t index = 0; index < story.chapters.size(); ++index) {
    const MigrationStory::Chapter& chapter = story.chapters[index];
    const bool last = index + 1 == story.chapters.size();
    steps.push_back({{"step", to_text(chapter.step)},
                     {"decision", json_of(chapter.decision)},
                     {"node", story.move->node_for(chapter.step)},
                     {"sent", json_of(chapter.sent)},
                     {"ended", json_of(last ? story.ended : story.chapters[index + 1].sent)},
                     {"sends", chapter.sends},
                     {"message", chapter.message}});
  }
  return {{"id", to_text(story.move->id)},
          {"job", story.job->key.name},
          {"run", story.job->key.run},
          {"task", story.move->source.task},
          {"cluster", story.cluster},
          {"state", name_in(migration_states, story.state)},
          {"from", placement_json(story.move->from)},
          {"to", placement_json(story.move->to)},
          {"steps", std::move(steps)}};
}

}  // namespace

Json list_migrations(Board& board, const Query& query) {
  const auto state = query.choice("state", migration_states);
  const auto job = query.text("job");
  const auto node = query.text("node");
  Pager<const MigrationStory*> pager{query};
  each_migration(board, query, [&](const MigrationStory& story) {
    const Move& move = *story.move;
    if ((!state || *state == static_cast<std::size_t>(story.state)) &&
        (!job || *job == story.job->key.name) &&
        (!node || *node == move.from.node || *node == move.to.node)) {
      pager.offer({{-static_cast<double>(move.id.tick), -static_cast<double>(move.id.index)}},
                  &story);
    }
  });
  Json json = pager.page(board, [](const MigrationStory* story) { return migration_json(*story); });
  json["paused"] = board.mirror().ledger().migration_paused();
  return json;
}

Json show_migration(Board& board, const Query& query) {
  Json json = stamped(board);
  each_migration(board, query, [&](const MigrationStory& story) {
    if (to_text(story.move->id) == query.name) {
      json.update(migration_json(story));
    }
  });
  if (!json.contains("id")) {
    throw NotFound{
        fmt::format("there is no migration {} among the recent ones", in_quotes(query.name))};
  }
  return json;
}

}  // namespace weir::view
