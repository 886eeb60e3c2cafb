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
  dependencies: [connectors_dep, sim_dep, schemas_dep],
  override_options: ['unity=on', 'unity_size=8'],
)
