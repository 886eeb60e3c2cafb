# shellcheck shell=bash disable=SC2154
# Outages and pauses.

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
