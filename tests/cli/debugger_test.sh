#!/usr/bin/env bash
# weir explain, weir record and weir replay --journal, on a recording of a small fleet.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

# host NAME CARDS
host() {
  jq --null-input --compact-output --arg name "$1" --argjson cards "$2" '{node: {
    name: $name, resources: {cpu: 64}, links: [{name: "eth0", bandwidth: "25G"}],
    cards: [range($cards) | {name: "gpu\(.)", path: ["eth0"]}]}}'
}

# at SECOND JSON
at() {
  jq --compact-output --arg time "$(printf '2026-01-05T00:00:%02dZ' "$1")" '{time: $time} + .' <<<"$2"
}

# traffic SECOND NODE GIGABITS DELAY
traffic() {
  at "$1" "{\"sample\":{\"node\":\"$2\",\"links\":[{\"name\":\"eth0\",\"used_bps\":$3e9,\"delay_ms\":$4}]}}"
}

# Tick 1: the fleet. 2: train goes to quiet, big waits, typo is rejected. 3: the ack. 4: a review. 6: train moves.
record_fleet() {
  {
    at 0 "$(host full 1)"
    host half 1 && host quiet 1 && host bare 0
    traffic 0 full 20 0 && traffic 0 half 10 0
    at 2 '{"submit":{"job":"train","resources":{"gpu":1,"bandwidth":"10G"},"max_delay":"5ms","migratable":true}}'
    echo '{"submit":{"job":"big","resources":{"gpu":2}}}'
    echo '{"submit":{"job":"typo","resources":{"memory":"2Gx"}}}'
    traffic 10 quiet 10 9 && traffic 11 quiet 10 9
  } >events.jsonl
  exits 1 replay events.jsonl --auto-ack --record run.weir
  grep -v '"reject":' out >published
}

test_a_recording_replays_and_verifies_as_published() {
  record_fleet
  exits 0 replay run.weir --verify
  cmp out published
  expect_in err 'verified ticks 1 to 11 '
}

test_bounds_are_ticks_or_times_and_are_included() {
  record_fleet
  exits 0 replay --journal run.weir --from 3 --until 6
  expect "$(values .tick)" '3 6'
  exits 0 replay run.weir --from 2026-01-05T01:00:02+01:00 --until 2026-01-05T00:00:10Z
  expect "$(values .tick)" '2 2 3'
}

test_a_job_is_followed_with_its_events() {
  record_fleet
  exits 0 replay run.weir --job train --events --until 4
  expect "$(values '.event // . | del(.id, .shard, .epoch, .tick, .time) | keys[0]')" 'submit place ack status'
  exits 0 replay run.weir --job trian
  expect_in err "no decision on job 'trian'"
}

test_a_range_is_recorded_with_what_it_needs() {
  record_fleet
  exits 0 record part.weir --journal run.weir --from 6 --until 7
  exits 0 replay part.weir --verify
  expect "$(values .migrate.step)" 'PRECOPY SYNC'
}

test_only_a_recording_is_replaced() {
  record_fleet
  cp events.jsonl kept
  exits 2 record events.jsonl --journal run.weir
  cmp events.jsonl kept
  exits 2 record run.weir --journal run.weir --from 99
  expect_in err 'the journal ends with tick 11'
  exits 0 replay run.weir
  cmp out published
}

test_a_place_is_explained_by_filters_scores_and_readings() {
  record_fleet
  exits 0 explain 2-0 --journal run.weir --json
  expect "$(values '.choice | .nodes, .fitting')" '4 2'
  expect "$(values '.choice.refused[] | .filter, .nodes, .nearest')" 'congested 1 full no_cards 1 bare'
  expect "$(values '.choice.places[] | .node, .taken')" 'quiet true half false'
  # Four times the square of how full the task leaves the link: 10 of 25, and 20 of 25.
  expect "$(values '.choice.places[].parts.channel * 100 | round')" '-64 -256'
  expect "$(values '.choice.refused[0].readings.links[] | .other_bps, .age')" '20000000000 2s'
  exits 0 explain 2-0 --journal run.weir
  expect_in out 'needs 10G of bandwidth; it has 5G of headroom on link eth0 of full'
}

test_a_job_is_explained_by_its_wait_or_its_last_move() {
  record_fleet
  exits 0 explain big --journal run.weir --json
  expect "$(values '.status.state, (.choice.refused[] | .filter, .nodes)')" 'WAITING few_cards 3 no_cards 1'
  exits 0 explain train --journal run.weir --json
  expect "$(values '.decision.migrate.step, .choice.kind, .choice.places[0].node')" 'PRECOPY move half'
  expect "$(values '.choice.source_links[] | .name, .measured.delay_ms')" 'eth0 9'
  exits 0 explain train --until 4 --journal run.weir --json
  expect "$(values '.decision.id')" 2-0
  exits 2 explain typo --journal run.weir
  expect_in err 'a submit that was rejected'
}

test_each_actor_is_dumped_as_it_was() {
  record_fleet
  exits 0 replay run.weir --until 2 --dump fleet
  expect "$(values '.fleet.ledger.commands[].key')" 2-0
  exits 0 replay run.weir --until 6 --dump cluster/default
  expect "$(values '.cluster.ledger.bookings[].value.role')" 'leaving arriving'
  exits 0 replay run.weir --until 3 --dump node/quiet
  expect "$(values '.node.links.eth0.account.booked')" 10000000000
  exits 0 replay run.weir --dump card/half/gpu0
  expect "$(values '.card.account.share, .card.bookings[].job.key.name')" '1 train'
  exits 0 replay run.weir --until 2 --dump job/train
  expect "$(values '.job.runs[].tasks[].phase')" placing
}

test_other_settings_are_summed_up() {
  record_fleet
  echo 'migration: {enabled: false}' >other.yaml
  exits 0 replay run.weir --what-if other.yaml --json
  expect "$(values '.changed, .counts.place.same, (.changes[] | .job, .kind, .change)')" '1 1 train migration gone'
  : >same.yaml
  exits 0 replay run.weir --what-if same.yaml
  expect_in out 'no decision would change'
}

test_a_gang_is_explained_by_the_task_that_does_not_fit() {
  {
    host a 4 | jq --compact-output '.node.cluster = "east"'
    host b 4 | jq --compact-output '.node.cluster = "west" | .node.links[0].bandwidth = "15G"'
    for job in first second; do
      echo '{"submit":{"job":"'$job'","tasks":2,"min_tasks":2,"resources":{"gpu":1,"bandwidth":"10G"}}}'
    done
  } >events.jsonl
  exits 0 replay events.jsonl --auto-ack --record run.weir
  exits 0 explain first --journal run.weir --json
  expect "$(values '.decision.place.task, (.choice | .places[].node, .refused[].nearest)')" '0 a b'
  exits 0 explain second --journal run.weir --json
  expect "$(values '.choice | .fitting, .gang_fitted, (.refused[] | .filter, .nodes)')" '0 1 congested 2'
}

test_what_if_agrees_with_a_replay_under_those_settings() {
  record_fleet
  echo 'placement: {policy: best-fit}' >other.yaml
  exits 1 replay events.jsonl --auto-ack --config other.yaml
  local direct
  direct=$(values '.place | values | "\(.node) (\(.cards[0].name))"')
  exits 0 replay run.weir --what-if other.yaml --json
  expect "$(values '.changes[] | select(.kind == "place") | .what_if.where')" "$direct"
}

test_what_if_names_a_submit_that_would_be_rejected() {
  echo 'service_classes: [{name: gold}]' >gold.yaml
  { node && echo '{"submit":{"job":"a","service_class":"gold"}}'; } >events.jsonl
  exits 0 replay events.jsonl --config gold.yaml --record run.weir
  : >none.yaml
  exits 0 replay run.weir --what-if none.yaml
  expect_in out "1 submit would be rejected, first that of job 'a': submit.service_class"
}

test_what_if_keeps_the_reports_of_a_node_where_nothing_differs() {
  {
    at 0 "$(host gpus 1)"
    echo '{"node":{"name":"small","resources":{"memory":"4Gi"}}}'
    echo '{"node":{"name":"large","resources":{"memory":"64Gi"}}}'
    echo '{"submit":{"job":"other","resources":{"memory":"1Gi"}}}'
    echo '{"submit":{"job":"gone","kind":"service","resources":{"gpu":1}}}'
    echo '{"submit":{"job":"next","resources":{"gpu":1}}}'
    for second in 5 15 25 35 45 55; do
      at "$second" '{"report":{"node":"gpus","tasks":[]}}'
    done
  } >events.jsonl
  exits 0 replay events.jsonl --auto-ack --record run.weir
  expect "$(values .place.job)" 'other gone next'
  echo 'placement: {policy: least-allocated}' >other.yaml
  exits 0 replay run.weir --what-if other.yaml --json
  expect "$(values '.changes[] | .job, .what_if.where')" 'other large'
}

test_what_is_not_there_is_named() {
  record_fleet
  exits 2 explain 2-9 --journal run.weir
  expect_in err 'there is no decision 2-9 in tick 2'
  exits 2 explain nobody --journal run.weir
  expect_in err "nothing on job 'nobody'"
  exits 2 explain train --task 1 --journal run.weir
  expect_in err 'its tasks are 0 to 0'
  exits 2 explain train --until 3
  expect_in err 'which journal?'
  exits 2 replay run.weir --dump node/n9
  expect_in err "there is no node 'n9'"
  exits 2 replay run.weir --dump n9
  expect_in err 'names no actor'
  exits 2 replay run.weir --from yesterday
  expect_in err "--from: 'yesterday' is not a tick"
  exits 2 replay events.jsonl --verify
  expect_in err 'is no recording'
  echo 'kafka: {shards: [east, west]}' >two.yaml
  exits 2 replay --journal --config two.yaml
  expect_in err 'the configuration has east, west'
}

test_a_damaged_recording_is_named() {
  record_fleet
  head -c -20 run.weir >short.weir
  exits 1 replay short.weir
  expect_in err 'cut short'
  LC_ALL=C sed 's/quiet/quite/' run.weir >changed.weir
  exits 1 replay changed.weir --verify
  expect_in err 'wrong checksum'
}

run_tests
