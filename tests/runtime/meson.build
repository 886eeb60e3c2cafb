test(
  'runtime',
  executable(
    'runtime_test',
    'clocks_test.cpp',
    'input_test.cpp',
    'memory_log.cpp',
    'recovery_test.cpp',
    'reload_test.cpp',
    'shadow_test.cpp',
    'snapshot_test.cpp',
    'standby_test.cpp',
    'wall_clock_test.cpp',
    'world.cpp',
    dependencies: [runtime_dep, test_main_dep],
    override_options: test_options + ['unity=on', 'unity_size=16'],
  ),
  timeout: 120,
)
