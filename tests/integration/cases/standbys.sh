# shellcheck shell=bash disable=SC2154
# Several processes, and several shards.

test_a_standby_takes_over_after_a_stop_and_after_a_kill() {
  start first
  send "$(node n1)" "$(submit train)"
  stand_by second
  settle
  ack_places
  stop first
  eventually logged second "ready: .*epoch 2"
  stand_by third
  send "$(submit train)" "$(submit rival)"
  settle
  crash second
  send '{"finish":{"job":"train"}}'
  settle
  expect places '["train 1","rival 3"]' \
    "$(decisions 'map(select(.place) | "\(.place.job) \(.epoch)")')"
  expect "epochs of the pongs" '["1","2","3"]' "$(decisions 'map(select(.pong).epoch)')"
}

test_a_frozen_owner_wakes_as_a_standby() {
  start frozen
  stand_by successor
  send "$(node n1)"
  settle
  signal frozen STOP
  send "$(submit train)"
  settle
  signal frozen CONT
  eventually logged frozen "process ${pids[successor]} on .* has taken over"
  eventually logged frozen "standby: "
  settle
  stop successor
  settle
  expect "epochs of the places" '["2"]' "$(decisions 'map(select(.place).epoch)')"
  expect "epochs of the pongs" '["1","2","2","3"]' "$(decisions 'map(select(.pong).epoch)')"
}

# The group still wants this owner, so nothing but the broker's fence can stop its next tick.
test_a_fenced_owner_commits_nothing_more_in_its_epoch() {
  start weir
  settle
  echo '{"ping":"fence"}' | produce metrics -X "transactional.id=$shard" 2>kcat.log
  send "$(node n1)" "$(submit train)"
  settle
  logged weir "warning .*fenced.*restoring from the journal"
  expect "epochs of the places" '["2"]' "$(decisions 'map(select(.place).epoch)')"
  expect pongs '["fence","settle 1","settle 2"]' "$(decisions 'map(.pong // empty) | sort')"
}

test_two_processes_share_the_shards() {
  configure "  shards: [east, west]"
  start first
  eventually logged first "ready: shard '$shard.east'"
  eventually logged first "ready: shard '$shard.west'"
  local name
  for name in east west; do
    shard=$shard.$name send "$(node "$name")" "$(submit train)"
    shard=$shard.$name settle
  done
  start second
  eventually logged first "standby: "
  expect "shards that moved" 1 "$(grep --count "ready: " second.log)"
  stop first
  for name in east west; do
    shard=$shard.$name send "$(submit train)"
    shard=$shard.$name settle
    expect "places in $name" "[\"$shard.$name $name\"]" \
      "$(shard=$shard.$name decisions 'map(select(.place) | "\(.shard) \(.place.node)")')"
  done
}

test_a_broken_shard_leaves_the_others_be() {
  configure "  shards: [sound, split]"
  topic split.journal --create --partitions 2
  start weir
  eventually logged weir "shard '$shard.split' is set aside for 10s: .* must have exactly one"
  shard=$shard.sound settle
  topic split.journal --delete
  eventually logged weir "ready: shard '$shard.split'"
  shard=$shard.split settle
}
