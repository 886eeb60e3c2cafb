test(
  'runtime',
  executable(
    'runtime_test',
    'clocks_test.cpp',
    'input_test.cpp',
    'recovery_test.cpp',
    'world.cpp',
    dependencies: [runtime_dep, test_main_dep],
    override_options: test_options + ['unity=on', 'unity_size=8'],
  ),
  timeout: 120,
)
