test(
  'engine',
  executable(
    'engine_test',
    'auditor.cpp',
    'property_test.cpp',
    'race_test.cpp',
    'reconciliation_test.cpp',
    'report_auditor.cpp',
    'reporters.cpp',
    'scenario_test.cpp',
    'snapshot_test.cpp',
    'storm_test.cpp',
    'workload.cpp',
    dependencies: [test_main_dep, runtime_dep, actors_dep, codec_dep, dependency('nlohmann_json')],
    override_options: test_options + ['unity=on', 'unity_size=3'],
  ),
  timeout: 300,
)
