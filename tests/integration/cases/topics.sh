# shellcheck shell=bash disable=SC2034,SC2154
# Topics that grow, expire, are deleted or are set up wrongly.

test_every_partition_is_read_also_a_new_one() {
  topic events --create --partitions 2
  echo '{"ping":"zero"}' | produce events -p 0
  echo '{"ping":"one"}' | produce events -p 1
  start weir
  topic events --alter --partitions 3
  echo '{"ping":"two"}' | produce events -p 2
  eventually decided '.pong == "two"'
  expect pongs '["one","two","zero"]' "$(decisions 'map(.pong) | sort')"
}

test_aborted_input_is_not_read() {
  start weir
  mkfifo lines
  kcat -b "$broker" -P -t "$shard.events" -X transactional.id=aborter <lines 2>kcat.log &
  pids[kcat]=$!
  exec {writer}>lines
  yes '{"ping":"aborted"}' | head -n 500 >&"$writer" || true
  eventually holds_uncommitted_events
  signal kcat KILL
  exits kcat 137
  # The next producer with that id aborts what the first left open.
  echo '{"ping":"committed"}' | produce events -X transactional.id=aborter 2>>kcat.log
  eventually decided '.pong == "committed"'
  expect pongs 1 "$(count .pong)"
}

holds_uncommitted_events() {
  [[ -n $(consume events -c 1 -X isolation.level=read_uncommitted) ]]
}

test_expired_input_is_reported_and_an_expired_journal_refused() {
  start first
  settle
  stop first
  send '{"ping":"lost"}' '{"ping":"lost"}' '{"ping":"kept"}'
  delete_before events 3
  start second
  settle
  logged second "offset 1: offsets 1 to 2 expired"
  stop second
  start third
  settle
  expect decisions '["settle 1","offsets 1 to 2","kept","settle 2","settle 3"]' \
    "$(decisions 'map(.pong // .reject.message[:14])')"
  stop third

  delete_before journal 3
  launch fourth
  exits fourth 1 "cannot restore from topic $shard.journal, offset 3: .* is gone.*; put the"
}

test_a_journal_that_would_lose_ticks() {
  topic journal --create --partitions 2
  launch split
  exits split 1 "2 partitions, and a journal must have exactly one"

  shard+=-compacted
  configure
  topic journal --create --config cleanup.policy=compact
  launch compacted
  exits compacted 1 "is compacted"

  shard+=-not
  configure
  topic journal --create
  start expiring
  logged expiring "warning .*retention.ms=604800000"
  stop expiring
  echo junk | produce journal
  launch damaged
  exits damaged 1 "cannot restore from topic $shard.journal, offset [0-9]+: .*; put the journal back"
}

test_a_deleted_input_topic_is_named_and_made_anew() {
  start weir
  send "$(node n1)" "$(submit train)"
  settle
  topic events --delete
  eventually logged weir "error .*topic $shard.events has been deleted.*send again"
  eventually logged weir "ready: .*epoch 2"
  send "$(submit rival)"
  eventually decided '.status.job == "rival" and .status.reason == "NO_FIT"'
  decided ".reject.origin // empty | startswith(\"topic $shard.events\")"
  expect places 1 "$(count .place)"
}

test_deleted_decisions_are_named_and_not_decided_again() {
  start weir
  send "$(node n1)" "$(submit train)"
  settle
  topic decisions --delete
  eventually logged weir "error .*topic $shard.decisions has been deleted.*read that from the start"
  eventually logged weir "ready: .*epoch 2"
  send "$(submit train)"
  settle
  expect decisions '["settle 2"]' "$(decisions 'map(.pong)')"
}

test_a_deleted_journal_ends_the_shard() {
  start owner
  stand_by standby
  send "$(node n1)" "$(submit train)"
  settle
  topic journal --delete
  exits owner 1 "topic $shard.journal does not exist.*Bring the topic back"
  exits standby 1 "topic $shard.journal does not exist"

  topic journal --create --config retention.ms=-1
  launch afresh
  exits afresh 1 "topic $shard.journal holds no tick, though the shard has a past"
  expect places 1 "$(count .place)"
}
