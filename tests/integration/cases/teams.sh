# shellcheck shell=bash disable=SC2034,SC2154
# Topics that are bound to a team's pools.

team_pools="pools: [{path: /ml/vision}, {path: /web}]"
both_teams="  teams: [{name: ml, pool: /ml}, {name: web, pool: /web}]"

# send_as TEAM RECORD...
send_as() {
  printf '%s\n' "${@:2}" | produce "team.$1"
}

# settle_as TEAM: returns once Weir has answered all that the team sent before.
settle_as() {
  pings=$((pings + 1))
  send_as "$1" "{\"ping\":\"$1 $pings\"}"
  eventually decided ".pong == \"$1 $pings\""
}

# submit_to POOL JOB
submit_to() {
  echo "{\"submit\":{\"job\":\"$2\",\"pool\":\"$1\",\"resources\":{\"cpu\":1}}}"
}

rejected_fields() {
  decisions '[.[].reject.field // empty]'
}

test_a_team_acts_only_within_its_pools() {
  configure "$both_teams" "$team_pools"
  start first
  send "$(node n1)"
  settle
  send_as web "$(submit_to "" shop)"
  settle_as web
  send_as ml "$(submit_to /ml/vision train)" "$(submit_to /web intruder)" \
    '{"cancel":{"job":"shop"}}'
  settle_as ml
  crash first

  start second
  send_as ml '{"rollback":{"job":"shop"}}' "$(submit_to /ml/vision shop)" \
    '{"cancel":{"job":"train"}}'
  settle_as ml
  expect rejects '["submit.pool","cancel.job","rollback.job","submit.pool"]' "$(rejected_fields)"
  expect places '["shop","train"]' "$(decisions '[.[].place.job // empty]')"
  expect releases '["train"]' "$(decisions '[.[].release.job // empty]')"
  stop second
  "$weir" replay --journal --config "$config" --verify >verify.log 2>&1
}

test_a_teams_records_count_once_across_restarts() {
  configure "  teams: [{name: ml, pool: /ml}]" "$team_pools"
  start first
  send_as ml "$(node n1)" "$(submit_to /ml/vision train)"
  settle_as ml
  crash first
  expect scopes '["/ml"]' "$(journaled_scopes)"
  send_as ml '{"ping":"while down"}'

  configure "  teams: [{name: web, pool: /web}]" "$team_pools" "$brief_journal"
  start without
  settle_as web
  expect "pongs of a team that is not configured" 0 "$(count '.pong == "while down"')"
  eventually ticking trimmed
  stop without
  expect errors "" "$(grep ' error ' without.log || true)"

  configure "$both_teams" "$team_pools"
  start again
  settle_as ml
  settle_as web
  expect pongs '["ml","web","while down","ml","web"]' \
    "$(decisions '[.[].pong // empty | sub(" [0-9]+"; "")] - ["settle"]')"
  expect rejects '["node"]' "$(rejected_fields)"
  expect "committed offset" 5 "$(committed_offset team.ml)"
  stop again
}

journaled_scopes() {
  "$weir" replay --journal --config "$config" --events 2>>replay.log |
    jq --slurp --compact-output '[.[].scope // empty]'
}

# committed_offset TOPIC
committed_offset() {
  "$kafka" admin consumer.group.ConsumerGroupCommand --describe --group "$shard" 2>>groups.log |
    awk -v topic="$shard.$1" '$2 == topic { print $4 }'
}

test_a_flooding_team_delays_no_other() {
  topic team.ml --create
  topic team.web --create
  jq --null-input --compact-output 'range(5000) | {drain: {node: "n1"}}' | produce team.ml
  send_as ml '{"ping":"behind the flood"}'
  send_as web '{"ping":"beside the flood"}'
  configure "$both_teams" "$team_pools" "engine: {events_per_tick: 1000}"
  start weir
  eventually decided '.pong == "behind the flood"'
  expect pongs '["beside the flood","behind the flood"]' "$(decisions '[.[].pong // empty]')"
  stop weir
}

test_a_shadow_binds_the_teams_of_the_live_shard() {
  local live=$shard
  configure "$both_teams" "$team_pools"
  start live
  config=shadow.yaml
  shard=$live-shadow configure "$both_teams" "$team_pools" "shadow: {of: $live}"
  start shadow
  send_as ml "$(submit_to /web intruder)"
  shard=$live-shadow eventually decided '.reject.field == "submit.pool"'
  stop shadow
  stop live
}

# produce_as_guest TOPIC RECORD
produce_as_guest() {
  broker=$(<"$WEIR_KAFKA_DIR/secure-address") produce "$1" -X security.protocol=SASL_SSL \
    -X sasl.mechanism=PLAIN -X sasl.username=guest -X sasl.password="$password" \
    -X ssl.ca.location="$work/ca.pem" -X enable.idempotence=true <<<"$2" 2>>kcat.log
}

test_a_teams_acl_opens_its_own_topic_alone() {
  configure "$both_teams" "$team_pools"
  start weir
  allow --topic "$shard.team.ml" --operation Write
  eventually produce_as_guest team.ml '{"ping":"allowed"}'
  local other
  for other in events team.web; do
    if produce_as_guest "$other" '{"ping":"forbidden"}'; then
      fail "a team could write to $other"
    fi
  done
  eventually decided '.pong == "allowed"'
  stop weir
}
