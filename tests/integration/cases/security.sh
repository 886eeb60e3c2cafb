# shellcheck shell=bash disable=SC2154
# TLS, SASL and ACLs, on the broker's secure listener.

# log_in USER PASSWORD [PROPERTY...]
log_in() {
  broker=$(<"$WEIR_KAFKA_DIR/secure-address") configure "  properties:" \
    "    security.protocol: SASL_SSL" "    sasl.mechanism: PLAIN" "    sasl.username: $1" \
    "    sasl.password: $2" "${@:3}"
}

allow() {
  "$kafka" admin AclCommand --add --allow-principal User:guest "$@" >/dev/null
}

test_tls_and_sasl_with_no_password_in_the_log() {
  log_in operator "$password" "    ssl.ca.location: $work/ca.pem" "    debug: all"
  start verbose
  send "$(node n1)" "$(submit train)"
  eventually decided .place
  stop verbose
  grep -q "librdkafka SASL" verbose.log

  log_in operator "wrong-$password" "    ssl.ca.location: $work/ca.pem"
  launch mistyped
  eventually logged mistyped "with librdkafka"
  log_in operator "$password"
  launch untrusting
  eventually logged mistyped "still trying: .*Invalid username or password"
  eventually logged untrusting "still trying: .*certificate verify failed"
  stop mistyped
  stop untrusting

  log_in operator "$password" "    ssl.ca.location: $work/missing.pem"
  launch unreadable
  exits unreadable 2 "weir.yaml:[0-9]+: kafka.properties: ssl.ca.location"
  expect "logs with the password" "" "$(grep -l "$password" ./*.log || true)"
}

test_the_documented_acls_suffice() {
  log_in guest "$password" "    ssl.ca.location: $work/ca.pem"
  allow --group "$shard" --group "$shard.owners" --operation Read
  launch unknown
  exits unknown 1 "may not use or create topic $shard"

  allow --topic "$shard." --resource-pattern-type prefixed \
    --operation Read --operation Write --operation DescribeConfigs
  launch uncreative
  exits uncreative 1 "does not exist, and Kafka will not let Weir create it"

  allow --topic "$shard." --resource-pattern-type prefixed --operation Create
  launch unfenced
  exits unfenced 1 "could not take the shard over.*[Aa]uthorization failed"

  allow --transactional-id "$shard" --operation Write
  start allowed
  settle
  expect warnings "" "$(grep warning allowed.log || true)"
  stop allowed

  shard=$shard.other log_in guest "$password" "    ssl.ca.location: $work/ca.pem"
  launch unwelcome
  exits unwelcome 1 "cannot join group $shard.other.owners.*allow Weir the operation Read"

  log_in guest "$password" "    ssl.ca.location: $work/ca.pem" "$brief_journal"
  start trimming
  eventually ticking logged trimming "cannot trim topic $shard.journal.*allow Weir the operation Delete"
  allow --topic "$shard.journal" --operation Delete
  eventually ticking trimmed
}
