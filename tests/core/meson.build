test(
  'core',
  executable(
    'core_test',
    'channel_test.cpp',
    'forecast_test.cpp',
    'matrix_test.cpp',
    'node_test.cpp',
    'packing_test.cpp',
    'pools_test.cpp',
    'queue_test.cpp',
    'saga_test.cpp',
    'tracker_test.cpp',
    dependencies: [test_main_dep, core_dep],
    override_options: test_options + ['unity=on', 'unity_size=5'],
  ),
)
