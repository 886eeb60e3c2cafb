test(
  'sim',
  executable(
    'sim_tests',
    'simulation_test.cpp',
    'trace_test.cpp',
    dependencies: [test_main_dep, sim_dep, actors_dep],
    override_options: test_options,
  ),
  timeout: 120,
)
