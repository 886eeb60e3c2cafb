# shellcheck shell=bash disable=SC2034,SC2154
# Events in and decisions out.

test_restart_places_nothing_twice() {
  start first
  send "$(node n1)" "$(submit train)"
  eventually decided '.place.job == "train" and .place.node == "n1"'
  ack_places
  eventually decided '.status.state == "RUNNING"'
  stop first

  start second
  send "$(submit train)" "$(submit rival)"
  settle
  crash second

  start third
  send "$(submit train)" "$(submit rival)"
  settle
  expect places 1 "$(count .place)"
  expect "the rival's statuses" '["NO_FIT"]' \
    "$(decisions 'map(.status | select(.job == "rival") | .reason)')"
  send '{"finish":{"job":"train"}}'
  eventually decided '.place.job == "rival" and .epoch == "3"'
  expect keys "n1 rival train" "$(consume decisions -f '%k\n' | sort -u | xargs)"
  stop third INT
}

test_kills_under_load_lose_and_repeat_nothing() {
  configure "engine: {events_per_tick: 20}"
  start first
  stop first
  seq 3000 | jq --compact-output '{ping: tostring}' | produce events
  for round in 1 2 3 4; do
    start "round$round"
    sleep "0.$round"
    crash "round$round"
  done
  start last
  eventually decided '.pong == "3000"'
  expect "every pong once, in order" true "$(decisions 'map(.pong | tonumber) == [range(1; 3001)]')"
  expect "several owners shared the work" true "$(decisions 'map(.epoch) | unique | length > 1')"
  expect "the group's offset" 3000 "$("$kafka" admin consumer.group.ConsumerGroupCommand \
    --describe --group "$shard" 2>/dev/null | awk '$2 ~ /events$/ { print $4 }')"
}

protobuf() {
  protoc --proto_path="$root/schemas" "$1" weir/v1/events.proto weir/v1/decisions.proto
}

first_decision_is_a_place() {
  consume decisions -c 1 -f %s | protobuf --decode=weir.v1.Decision >decision.txt
  grep -q 'place {' decision.txt
}

test_protobuf() {
  format=protobuf configure
  start weir
  protobuf --encode=weir.v1.Event <<<'node { name: "n1" cards { name: "gpu0" } }' >node.bin
  protobuf --encode=weir.v1.Event \
    <<<'submit { job: "train" resources { key: "gpu" value: "1" } }' >submit.bin
  produce events node.bin submit.bin
  eventually first_decision_is_a_place
  grep -q 'node: "n1"' decision.txt
}

test_a_tick_of_several_megabytes() {
  start first
  stop first
  {
    node n1
    # Random text, so that compression cannot make the tick small.
    head -c 2700000 /dev/urandom | base64 --wrap 30000 | jq --raw-input --compact-output \
      '{submit: {job: "job\(input_line_number)", resources: {cpu: 1}, spec: .}}'
  } >events.jsonl
  produce events <events.jsonl
  start second
  settle
  expect "ticks with a place" 1 "$(decisions 'map(select(.place).tick) | unique | length')"
  expect "the journal has full chunks" true \
    "$(consume journal -f '%S\n' | jq --slurp 'map(select(. > 500000)) | length > 4')"
  stop second
  start third
  produce events <events.jsonl
  settle
  expect places "$(grep --count submit events.jsonl)" "$(count .place)"
}

test_bad_records_between_good_ones() {
  start weir
  send "$(node n1)" '{"submit":' '{"submit":{"job":"etl","resources":{"memory":"2Gx"}}}' \
    $'\xff\xfe\e[31m' '{"cancel":{"job":"nobody"}}' "$(head -c 300000 /dev/zero | tr '\0' x)" \
    '{"time":"2999-01-01T00:00:00Z","sample":{"node":"n1"}}' "$(submit train)"
  echo "key:" | produce events -K : -Z
  settle
  expect places 1 "$(count .place)"
  expect origins "$(printf "topic $shard.events, partition 0, offset %s\n" 1 2 3 4 5 6 8)" \
    "$(decisions '.[].reject.origin // empty')"
  decided '.reject.job == "etl" and .reject.field == "submit.resources.memory"'
  expect "mentions in the journal" 0 "$(consume journal | grep -ac -e 2Gx -e nobody || true)"
  expect "events in the journal" "node submit ping" "$("$weir" replay --journal --config "$config" --events |
    jq --raw-output '.event // empty | keys[0]' | paste -sd ' ')"

  seq 20000 | produce events
  settle
  expect "records accounted for" 20007 "$(decisions '[.[].reject.message // empty
    | (capture("^(?<n>[0-9]+) more records").n // "1") | tonumber] | add')"
  (($(count .reject) < 10000)) || fail "the flood was not summed up"
}

test_samples_and_timers() {
  configure "placement: {ack_timeout: 1s}"
  start weir
  send "$(node n1)"
  settle
  printf '%s\n' '{"sample":{"node":"n1","links":[{"name":"eth0","used_bps":24e9}]}}' \
    '{"ping":"sampled"}' | produce metrics
  eventually decided '.pong == "sampled"'
  send '{"submit":{"job":"wide","resources":{"gpu":1,"bandwidth":"5G"},"max_wait":"1s"}}'
  eventually decided '.status.state == "DROPPED"'
  decided '.status.reason == "CONGESTED"'

  # Input that never pauses must not hold the clocks.
  while echo '{"sample":{"node":"n1"}}'; do
    sleep 0.002
  done > >(exec kcat -b "$broker" -P -t "$shard.events" -X linger.ms=0) &
  pids[stream]=$!
  send "$(submit unacked)"
  eventually decided '.release.cause == "TIMED_OUT"'
}
