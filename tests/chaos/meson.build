# It follows real clocks, so it gets the machine to itself.
test(
  'chaos',
  find_program('run'),
  args: ['--short', '--weir', weir_exe],
  suite: 'integration',
  is_parallel: false,
  timeout: 900,
)
