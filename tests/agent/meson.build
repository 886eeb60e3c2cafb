test(
  'agent',
  executable(
    'agent_test',
    'measure_test.cpp',
    'roster_test.cpp',
    'steering_test.cpp',
    dependencies: [test_main_dep, agent_dep],
    override_options: test_options + ['unity=on'],
  ),
  timeout: 120,
)
