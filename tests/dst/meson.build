test(
  'dst',
  executable(
    'dst_test',
    'broker.cpp',
    'dst_test.cpp',
    'process.cpp',
    'referee.cpp',
    'simulation.cpp',
    'timeline.cpp',
    dependencies: [runtime_dep, test_main_dep, workload_dep, test_world_dep],
    override_options: test_options + ['unity=on', 'unity_size=8'],
  ),
  timeout: 600,
)
