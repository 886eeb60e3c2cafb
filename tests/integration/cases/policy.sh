# shellcheck shell=bash disable=SC2034,SC2154
# Another policy: in place of the running one, or beside it in a shadow.

test_the_policy_is_reloaded_and_a_bad_file_is_not() {
  start owner
  stand_by standby
  configure "placement: {ack_timeout: 1s}"
  signal owner HUP
  eventually logged owner "the new policy holds from tick"
  eventually logged standby "the policy has changed"

  configure "placement: {ack_timeout: soon}"
  eventually decided '.reject.origin == "weir.yaml" and (.reject.message | test("yaml:5: .*ack_timeout"))'
  eventually logged standby "the policy stays as it was"
  stop owner

  # The standby never got a signal, and began with a time-out of a minute.
  send "$(node n1)" "$(submit train)"
  eventually decided '.release.cause == "TIMED_OUT" and .epoch == "2"'
  decided '.release.message // empty | test("\\b1s")'
}

test_a_shadow_decides_beside_the_live_shard() {
  local live=$shard
  start live
  send "$(node n1)" "$(submit train)"
  settle
  ack_places
  eventually decided '.status.state == "RUNNING"'

  config=shadow.yaml
  shard=$live-shadow configure "shadow: {of: $live}"
  start shadow
  logged shadow "shadowing '$live' from its tick"
  send "$(submit rival)" '{"finish":{"job":"train"}}'
  settle
  # No agent answers a shadow, so it confirms its own commands.
  shard=$live-shadow eventually decided '.status.job == "rival" and .status.state == "RUNNING"'
  expect "the shadow's places" '["rival"]' "$(shard=$live-shadow decisions 'map(.place.job // empty)')"
  expect "the live places" '["train","rival"]' "$(decisions 'map(.place.job // empty)')"
  expect "live jobs that ran" 1 "$(count '.status.state == "RUNNING"')"
  expect "live owners" "[\"$live 1\"]" "$(decisions 'map("\(.shard) \(.epoch)") | unique')"
  expect "the shadow's topics" "$live-shadow.decisions $live-shadow.journal" \
    "$(kcat -b "$broker" -L -J | jq -r '.topics[].topic' | grep -F "$live-shadow." | sort | xargs)"

  stop shadow
  start again
  send '{"ping":"resumed"}'
  shard=$live-shadow eventually decided '.pong == "resumed"'
  expect "the shadow's places after a restart" 1 "$(shard=$live-shadow count .place)"
}
