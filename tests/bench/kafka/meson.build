weir_bench_kafka = executable(
  'weir_bench_kafka',
  'clients.cpp',
  'jobs.cpp',
  'latency.cpp',
  'main.cpp',
  'overload.cpp',
  'pods.cpp',
  'samples.cpp',
  'shard.cpp',
  # The baselines get the allocator that Weir has.
  dependencies: [allocator_dep, connectors_dep, sim_dep, schemas_dep],
  override_options: ['unity=on', 'unity_size=8'],
)

test(
  'kafka_bench_runs',
  find_program('smoke'),
  args: [weir_bench_kafka, weir_exe],
  suite: 'integration',
  is_parallel: false,
  timeout: 600,
)
