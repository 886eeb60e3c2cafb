timed_waits = shared_module('timed_waits', 'timed_waits.cpp')

# It follows real clocks, so it gets the machine to itself.
test(
  'chaos',
  find_program('run'),
  args: ['--short', '--build', meson.project_build_root()],
  depends: [weir_exe, timed_waits],
  suite: 'integration',
  is_parallel: false,
  timeout: 900,
)
