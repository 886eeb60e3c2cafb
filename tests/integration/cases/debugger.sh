# shellcheck shell=bash disable=SC2154
# The replay debugger, on the journal of a shard that runs.

test_the_journal_replays_as_the_decisions_topic() {
  configure "journal: {snapshot_interval: 1s}"
  start first
  send "$(node n1)" "$(submit train)" "$(submit rival)" '{"submit":{}}'
  settle
  crash first
  start second
  ack_places
  send '{"finish":{"job":"train"}}'
  eventually decided '.place.job == "rival"'
  expect rejects 1 "$(count .reject)"
  consume decisions | grep -v '"reject":' >published

  "$weir" replay --journal --config "$config" --verify >replayed
  cmp published replayed
  expect "the place of rival" "n1 true" "$("$weir" explain rival --config "$config" --json |
    jq --raw-output '.choice.places[] | "\(.node) \(.taken)"')"

  "$weir" record late.weir --config "$config" --from "$(decisions 'last.tick')"
  stop second
  expect "places in the recording" rival "$("$weir" replay late.weir --verify | jq -r '.place.job | values')"
}

test_the_debugger_creates_no_topic() {
  configure ""
  "$weir" replay --journal --config "$config" 2>replay.log && fail "it found a journal"
  grep -qF "$shard.journal" replay.log || fail "the topic is not named: $(<replay.log)"
  expect topics 0 "$(kcat -b "$broker" -L | grep -c "\"$shard\\." || true)"
}
