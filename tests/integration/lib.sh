# shellcheck shell=bash disable=SC2034,SC2154
# What the cases share. The runner sets $here, $weir, $work, $broker and $shard.

root=$here/../..
kafka=$root/scripts/kafka
config=weir.yaml
password=correct-horse-battery-staple
brief_journal="journal: {snapshot_interval: 1s, retention: 0s}"
declare -A pids=()
pings=0

fail() {
  echo "failed: $*" >&2
  exit 1
}

# expect WHAT WANTED ACTUAL
expect() {
  [[ $2 == "$3" ]] || fail "$1: wanted '$2', got '$3'"
}

# Repeats a command until it succeeds. The limit only ends a test that would otherwise hang.
eventually() {
  local deadline=$((SECONDS + 90))
  until "$@"; do
    ((SECONDS < deadline)) || fail "never true: $*"
    sleep 0.1
  done
}

# configure [LINE...]: further lines of YAML, which begin inside the `kafka` section.
configure() {
  printf '%s\n' "kafka:" "  brokers: $broker" "  prefix: $shard" "  format: ${format:-json}" "$@" \
    >"$config"
}

# Each process has a name, and logs to NAME.log.
launch() {
  [[ -f $config ]] || configure ""
  : >"$1.log"
  "$weir" run --config "$config" 2>>"$1.log" &
  pids[$1]=$!
}

alive() {
  kill -0 "${pids[$1]}" 2>/dev/null
}

ended() {
  ! alive "$1"
}

# logged NAME PATTERN
logged() {
  if ! alive "$1" && ! grep -qE -- "$2" "$1.log"; then
    fail "$1 ended without logging '$2'"
  fi
  grep -qE -- "$2" "$1.log"
}

start() {
  launch "$1"
  eventually logged "$1" "ready: "
}

stand_by() {
  launch "$1"
  eventually logged "$1" "standby: "
}

# exits NAME STATUS [PATTERN]
exits() {
  local status=0
  eventually ended "$1"
  wait "${pids[$1]}" || status=$?
  expect "exit status of $1" "$2" "$status"
  [[ $# -lt 3 ]] || logged "$1" "$3"
  unset "pids[$1]"
}

signal() {
  kill -s "$2" "${pids[$1]}"
}

# Being cut short by the time limit of a stop would log another last line.
stop() {
  signal "$1" "${2:-TERM}"
  exits "$1" 0 "info stopped$"
}

crash() {
  signal "$1" KILL
  exits "$1" 137
}

end_processes() {
  local name
  for name in "${!pids[@]}"; do
    disown "${pids[$name]}" 2>/dev/null || true
    signal "$name" KILL 2>/dev/null || true
  done
}

# topic TOPIC OPTION...
topic() {
  "$kafka" admin TopicCommand --topic "$shard.$1" "${@:2}" >/dev/null
}

# delete_before TOPIC OFFSET, as retention would.
delete_before() {
  jq --null-input --arg topic "$shard.$1" --argjson offset "$2" \
    '{version: 1, partitions: [{$topic, partition: 0, $offset}]}' >offsets.json
  "$kafka" admin DeleteRecordsCommand --offset-json-file offsets.json >/dev/null
}

# produce TOPIC [OPTION...]: a record for each line of standard input.
produce() {
  kcat -b "$broker" -P -t "$shard.$1" "${@:2}"
}

send() {
  printf '%s\n' "$@" | produce events
}

consume() {
  kcat -b "$broker" -C -e -q -X isolation.level=read_committed -X fetch.wait.max.ms=10 \
    -t "$shard.$1" "${@:2}"
}

# Applies a jq program to the list of all decisions.
decisions() {
  consume decisions | jq --slurp --compact-output --raw-output "$1"
}

decided() {
  [[ $(decisions "any($1)") == true ]]
}

count() {
  decisions "map(select($1)) | length"
}

# Returns once Weir has answered all the events before.
settle() {
  pings=$((pings + 1))
  send "{\"ping\":\"settle $pings\"}"
  eventually decided ".pong == \"settle $pings\""
}

# ticking COMMAND...: runs it after a tick, since an idle shard takes no snapshot.
ticking() {
  settle
  "$@"
}

# trimmed [OFFSET]: whether the journal begins after the offset.
trimmed() {
  (($(consume journal -c 1 -f %o) > ${1:-0}))
}

node() {
  jq --null-input --compact-output --arg name "$1" '{node: {$name, resources: {cpu: 1000},
    links: [{name: "eth0", bandwidth: "25G"}], cards: [{name: "gpu0", path: ["eth0"]}]}}'
}

submit() {
  echo "{\"submit\":{\"job\":\"$1\",\"resources\":{\"gpu\":1}}}"
}

ack_places() {
  decisions '.[] | select(.place) | {ack: {decision: .id}}' | produce events
}

# The listener has a certificate of its own and two users, who may do only what an ACL allows.
prepare_secure_listener() {
  mkdir -p "$WEIR_KAFKA_DIR"
  openssl req -x509 -newkey rsa:2048 -noenc -days 2 -subj /CN=127.0.0.1 \
    -addext subjectAltName=IP:127.0.0.1 -keyout "$work/key.pem" -out "$work/ca.pem" \
    2>"$work/openssl.log" || fail "openssl: $(<"$work/openssl.log")"
  cat "$work/key.pem" "$work/ca.pem" >"$work/keystore.pem"
  cat >"$WEIR_KAFKA_DIR/secure.properties" <<EOF
ssl.keystore.type=PEM
ssl.keystore.location=$work/keystore.pem
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config=\
org.apache.kafka.common.security.plain.PlainLoginModule required \
user_operator="$password" user_guest="$password";
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS;User:operator
EOF
}
