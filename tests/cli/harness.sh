# shellcheck shell=bash
# Runs each function named test_* against the program given as $1, in an empty folder of its own.

program=$(realpath "$1")

weir() {
  "$program" "$@"
}

# expect ACTUAL EXPECTED
expect() {
  [[ $1 == "$2" ]] && return
  printf 'line %s: expected\n%s\nbut got\n%s\n' "${BASH_LINENO[-4]}" "$2" "$1"
  return 1
}

# expect_in FILE TEXT
expect_in() {
  grep -qF -- "$2" "$1" || expect "$(cat "$1")" "... $2 ..."
}

# exits STATUS ARGUMENT...: runs weir, and leaves its output in the files `out` and `err`.
exits() {
  local status=0
  weir "${@:2}" >out 2>err || status=$?
  expect "exit $status" "exit $1" || { cat err && return 1; }
}

# The values of a jq filter over `out`, on one line.
values() {
  jq --raw-output "$1 | values" out | paste -sd ' '
}

node() {
  echo '{"node":{"name":"n1","resources":{"cpu":"8"},"cards":[{"name":"gpu0"}]}}'
}

run_tests() {
  local name folder status failures=0
  for name in $(compgen -A function test_); do
    folder=$(mktemp -d)
    # Not in a condition, where bash would ignore `set -e`.
    (
      set -euo pipefail
      cd "$folder"
      "$name"
    )
    status=$?
    rm -rf "$folder"
    if ((status == 0)); then
      echo "ok $name"
    else
      echo "FAILED $name"
      failures=$((failures + 1))
    fi
  done
  ((failures == 0))
}
