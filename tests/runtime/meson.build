# The ports that other tests and the benchmark use too.
test_world_dep = declare_dependency(
  link_with: static_library(
    'test_world',
    'churn.cpp',
    'memory_log.cpp',
    'world.cpp',
    dependencies: runtime_dep,
    override_options: test_options + ['unity=on'],
  ),
)

test(
  'runtime',
  executable(
    'runtime_test',
    'clocks_test.cpp',
    'input_test.cpp',
    'linger_test.cpp',
    'recovery_test.cpp',
    'reload_test.cpp',
    'shadow_test.cpp',
    'silence_test.cpp',
    'snapshot_test.cpp',
    'standby_test.cpp',
    'team_test.cpp',
    'wall_clock_test.cpp',
    'week_test.cpp',
    dependencies: [runtime_dep, test_main_dep, test_world_dep],
    override_options: test_options + ['unity=on', 'unity_size=16'],
  ),
  timeout: 120,
)
