#!/usr/bin/env bash
# `weir forecast`, on small files.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/harness.sh"

wave() {
  echo series,timestamp_s,value
  awk 'BEGIN { for (i = 0; i < 600; i++) if (i < 200 || i > 260) print "a," i * 300 "," 50 * sin(i / 20) }'
}

test_each_row_gets_a_forecast_that_no_later_row_changes() {
  wave >all.csv
  exits 0 forecast all.csv --horizon 15m
  expect "$(head -n 1 out) $(wc -l <out)" "series,timestamp_s,forecast,upper 540"
  expect "$(head -n 300 all.csv | weir forecast -)" "$(head -n 300 out)"
}

test_series_are_apart_and_the_order_of_rows_is_free() {
  wave >all.csv
  {
    head -n 1 all.csv
    tail -n +2 all.csv | tac | sed 'p; s/^a,\([^,]*\),.*/b,\1,7/'
  } >mixed.csv
  exits 0 forecast mixed.csv
  expect "$(grep ^a, out | tac)" "$(weir forecast all.csv | tail -n +2)"
  expect "$(grep -m 1 ^b, out)" "b,179700,7,7"
}

test_a_row_with_no_value_repeats_the_last_forecast() {
  printf '%s\n' 'My load' 'Series;Timestamp_s;Value' '=a;0;' '' '=a;60;5' '=a;120;NaN' >gaps.csv
  exits 0 forecast gaps.csv
  expect "$(cut -d, -f1-3 out | tail -n +2 | paste -sd ' ')" \
    "\"'=a\",0, \"'=a\",60,5 \"'=a\",120,5"
}

test_bad_input_is_named_and_nothing_is_printed() {
  printf '%s\n' series,timestamp_s,value a,0,1 a,60,many >bad.csv
  exits 2 forecast bad.csv
  expect_in err "bad.csv:3: value: 'many' is not a number"
  expect "$(wc -c <out)" 0
  exits 2 forecast bad.csv --horizon 0s
  expect_in err "--horizon: '0s' is not allowed"
}

run_tests
