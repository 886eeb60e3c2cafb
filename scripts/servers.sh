# shellcheck shell=bash
# Starts, finds and stops the servers that scripts/kafka and scripts/kubernetes run on loopback.

# shellcheck source=scripts/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# is_running PID_FILE ARGUMENT. Process ids are reused, so the process must have that argument too.
is_running() {
  [[ -f $1 ]] && grep -qszxF -- "$2" "/proc/$(<"$1")/cmdline"
}

# A killed process loses its command line first, and its ports and locks with its last thread.
is_dying() {
  [[ -f $1 ]] || return 1
  local process
  process=/proc/$(<"$1")
  ! grep -qsz . "$process/cmdline" && grep -qsE '^State:\s+[^ZX[:space:]]' "$process"/task/*/status
}

listening() {
  grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$1") [0-9A-F:]+ 0A " /proc/net/tcp /proc/net/tcp6
}

# Three in a row, below the range from which the kernel picks the ports of outgoing connections.
free_ports() {
  local first
  while first=$((20000 + RANDOM % 4000 * 3)); do
    if ! listening "$first" && ! listening $((first + 1)) && ! listening $((first + 2)); then
      echo "$first"
      return
    fi
  done
}

# launch PID_FILE LOG COMMAND...
launch() {
  : >"$2"
  (
    # The server outlives the script, and must hold neither the lock nor a pipe of the caller's.
    for path in /proc/"$BASHPID"/fd/*; do
      descriptor=${path##*/}
      if ((descriptor > 2 && descriptor != 255)); then
        exec {descriptor}>&-
      fi
    done
    exec setsid "${@:3}"
  ) </dev/null >>"$2" 2>&1 &
  echo $! >"$1"
}

# stop_server PID_FILE ARGUMENT SECONDS. It is killed if it has not ended after so long.
stop_server() {
  local signal deadline=$((SECONDS + $3))
  for signal in TERM KILL; do
    if is_running "$1" "$2"; then
      kill -s "$signal" "$(<"$1")"
    fi
    while { is_running "$1" "$2" || is_dying "$1"; } && ((SECONDS < deadline)); do
      sleep 0.1
    done
    deadline=$((SECONDS + 30))
  done
  rm -f "$1"
}

take_lock() {
  mkdir -p "$1"
  exec {lock}>"$1/lock"
  flock "$lock"
}
