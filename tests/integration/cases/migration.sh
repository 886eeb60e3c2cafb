# shellcheck shell=bash disable=SC2154
# Migrations across restarts.

# answer STEP: waits for the step, and acks it.
answer() {
  eventually decided ".migrate.step == \"$1\""
  decisions "map(select(.migrate.step == \"$1\"))[0] | {ack: {decision: .id}}" | produce events
}

test_kills_in_a_migration_double_no_step() {
  start first
  send "$(node n1)" '{"submit":{"job":"stream","migratable":true,"resources":{"gpu":1,"bandwidth":"10G"}}}'
  eventually decided .place
  ack_places
  eventually decided '.status.state == "RUNNING"'
  send "$(node n2)" '{"drain":{"node":"n1"}}'
  answer PRECOPY
  eventually decided '.migrate.step == "SYNC"'
  crash first

  # The ack arrives while no Weir runs.
  answer SYNC
  start second
  send '{"undrain":{"node":"n1"}}' "$(submit rival)"
  eventually decided '.migrate.step == "DUAL_WRITE"'
  crash second

  # The deadline of DUAL_WRITE stands, but an unanswered CUTOVER is soon repeated.
  configure "migration: {step_timeout: 2s}"
  start third
  answer DUAL_WRITE
  eventually decided '.migrate.step == "CUTOVER"'
  crash third

  start fourth
  eventually decided '.migrate.step == "CUTOVER" and .epoch == "4"'
  answer CUTOVER
  eventually decided '.migrate.step == "RELEASE"'
  crash fourth

  start fifth
  settle
  expect "places while both ends are booked" 1 "$(count .place)"
  answer RELEASE
  eventually decided '.place.job == "rival" and .place.node == "n1"'

  expect "steps with an id of their own" "PRECOPY n2,SYNC n2,DUAL_WRITE n2,CUTOVER n2,RELEASE n1" \
    "$(decisions 'map(select(.migrate)) | unique_by(.id) | sort_by(.tick | tonumber)
      | map("\(.migrate.step) \(.migrate.node)") | join(",")')"
  expect "migrations" 1 "$(decisions 'map(select(.migrate).migrate.migration) | unique | length')"
  expect "keys" true "$(consume decisions -J | jq --slurp 'map((.payload | fromjson).migrate.node as $node
    | select($node).key == $node) | all')"
  expect releases 0 "$(count .release)"

  send '{"cancel":{"job":"stream"}}'
  eventually decided '.release.job == "stream" and .release.node == "n2" and .release.attempt == 1'
}
