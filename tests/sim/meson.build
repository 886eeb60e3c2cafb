test(
  'sim',
  executable(
    'sim_tests',
    'sharing_test.cpp',
    'simulation_test.cpp',
    'trace_test.cpp',
    dependencies: [test_main_dep, sharing_dep, actors_dep],
    override_options: test_options,
  ),
  timeout: 120,
)

test(
  'sim_scenario',
  executable(
    'scenario_tests',
    'link_queue_test.cpp',
    'scenario_file_test.cpp',
    'traffic_test.cpp',
    'world_test.cpp',
    dependencies: [test_main_dep, scenario_dep],
    override_options: test_options + ['unity=on'],
  ),
  timeout: 120,
)
