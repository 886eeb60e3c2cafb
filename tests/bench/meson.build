weir_bench = executable('weir_bench', 'bench.cpp', dependencies: [sim_dep, actors_dep])

# The benchmark checks its own work. This keeps it running, and judges no speed.
test('bench_runs', weir_bench, args: ['64', 'water-filling', '2'], timeout: 300)

test(
  'sharing_bench_runs',
  executable('weir_bench_sharing', 'sharing.cpp', dependencies: [sim_dep, actors_dep], override_options: test_options),
  args: ['200', '10', '1000'],
  timeout: 300,
)

executable(
  'weir_bench_recovery',
  'recovery.cpp',
  dependencies: [local_connectors_dep, test_world_dep],
  override_options: test_options,
)
