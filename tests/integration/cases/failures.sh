# shellcheck shell=bash disable=SC2154
# Outages, pauses and rivals.

test_broker_down_at_start_and_mid_run() {
  configure "placement: {ack_timeout: 6s}"
  start first
  send "$(node n1)" "$(submit train)"
  eventually decided .place
  "$kafka" stop
  eventually logged first "unreachable, still trying"

  shard=late configure
  launch late
  launch impatient
  eventually logged late "unreachable, still trying: .*refused"
  eventually logged impatient "unreachable, still trying"
  stop impatient
  sleep 5
  expect "the address after a restart" "$broker" "$("$kafka" start 2>/dev/null)"

  ack_places
  eventually decided '.status.state == "RUNNING"'
  expect releases 0 "$(count .release)"
  logged first "answers again"
  (($(wc -l <first.log) < 25)) || fail "the outage flooded the log"
  eventually logged late "ready: "

  "$kafka" stop
  stop first
  "$kafka" start >/dev/null 2>&1
  shard=late settle
}

test_a_paused_process_times_nothing_out() {
  configure "placement: {ack_timeout: 4s}"
  start weir
  send "$(node n1)" "$(submit train)"
  eventually decided .place
  signal weir STOP
  sleep 5
  signal weir CONT
  settle
  ack_places
  eventually decided '.status.state == "RUNNING"'
  expect releases 0 "$(count .release)"
}

test_a_second_process_fences_the_first() {
  start first
  send "$(node n1)" "$(submit train)"
  settle
  start second
  exits first 3 "fenced: process ${pids[second]} on .* has taken over"

  # One that was paused meanwhile must not take the shard back, whatever it reads on waking.
  signal second STOP
  start third
  send "$(submit train)" "$(submit rival)"
  settle
  signal second CONT
  exits second 3 "fenced: process ${pids[third]} "
  settle
  expect places 1 "$(count .place)"
  expect "epochs of the pongs" '["1","3","3"]' "$(decisions 'map(select(.pong).epoch)')"
}
