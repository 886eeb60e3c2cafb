# shellcheck shell=bash disable=SC2154
# Snapshots, trimming and damage.

test_a_trimmed_journal_restores_from_its_snapshot() {
  configure "$brief_journal"
  start first
  stand_by warm
  send "$(node n1)" "$(submit train)" '{"ping":"before the trim"}'
  settle
  eventually ticking trimmed "$(consume journal -f '%o\n' | tail -n 1)"
  expect "early ticks in the journal" 0 "$(consume journal | grep -ac "before the trim" || true)"
  stop first
  settle
  stop warm

  start cold
  send "$(submit train)" "$(submit rival)"
  eventually decided '.status.job == "rival" and .status.reason == "NO_FIT" and .epoch == "3"'
  expect places 1 "$(count .place)"
  expect "pongs that repeat" 0 "$(decisions 'map(.pong // empty) | length - (unique | length)')"
}

test_an_owner_mends_a_journal_that_lost_its_beginning() {
  start first
  send "$(node n1)" "$(submit train)"
  settle
  delete_before journal 3
  eventually logged first "the beginning of the journal is gone, up to topic $shard.journal, offset 3"
  settle
  stop first
  start second
  send "$(submit rival)"
  eventually decided '.status.job == "rival" and .status.reason == "NO_FIT"'
}

# copy_journal SHARD FILE...: makes those records the journal of a new shard, and configures that.
copy_journal() {
  shard=$1
  configure
  topic journal --create --config retention.ms=-1
  produce journal "${@:2}"
}

# put_back FILE: replaces the journal by a copy, whose offsets begin anew.
put_back() {
  topic journal --delete
  eventually topic journal --create --config retention.ms=-1
  produce journal -K @key@ -D @end@ <"$1"
}

test_a_copy_of_the_journal_serves_only_if_it_is_whole() {
  configure "$brief_journal"
  start first
  send "$(node n1)"
  eventually ticking trimmed
  stop first
  consume journal -K @key@ -D @end@ >older.bin
  start second
  send "$(submit train)"
  settle
  stop second
  consume journal -K @key@ -D @end@ >whole.bin

  put_back older.bin
  launch older
  exits older 1 "holds decisions of tick [0-9]+: the journal is an older copy"
  put_back whole.bin
  start whole
  send "$(submit rival)"
  eventually decided '.status.job == "rival" and .status.reason == "NO_FIT"'
  expect places 1 "$(count .place)"
}

test_a_damaged_chunk_and_a_missing_tick_are_named() {
  start weir
  settle
  settle
  stop weir
  local offset ticks=() name=$shard
  for offset in $(consume journal -f '%o %S\n' | awk '$2 > 0 { print $1 }'); do
    consume journal -o "$offset" -c 1 -f %s >"$offset.bin"
    ticks+=("$offset.bin")
  done
  expect ticks 3 "${#ticks[@]}"

  copy_journal "$name-gap" "${ticks[0]}" "${ticks[2]}"
  launch gap
  exits gap 1 "topic $shard.journal, offset 1: .* holds tick 3 where tick 2 belongs; put the journal"

  LC_ALL=C sed --in-place 's/settle 1/nettle 1/' "${ticks[1]}"
  copy_journal "$name-damaged" "${ticks[@]}"
  launch damaged
  exits damaged 1 "topic $shard.journal, offset 1: .*checksum.*; put the journal back"
  expect decisions 0 "$(count true)"
}
