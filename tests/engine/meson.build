# The simulation tests use these too.
workload_dep = declare_dependency(
  link_with: static_library(
    'test_workload',
    'auditor.cpp',
    'landlords.cpp',
    'report_auditor.cpp',
    'reporters.cpp',
    'teams.cpp',
    'tenants.cpp',
    'workload.cpp',
    dependencies: [core_dep, boost_test_dep],
    override_options: test_options + ['unity=on', 'unity_size=7'],
  ),
)

test(
  'engine',
  executable(
    'engine_test',
    'debugger_test.cpp',
    'lending_test.cpp',
    'property_test.cpp',
    'race_test.cpp',
    'reconciliation_test.cpp',
    'scenario_test.cpp',
    'sharing_test.cpp',
    'snapshot_test.cpp',
    'storm_test.cpp',
    'view_test.cpp',
    '../runtime/memory_log.cpp',
    dependencies: [test_main_dep, view_dep, audit_dep, workload_dep],
    override_options: test_options + ['unity=on', 'unity_size=4'],
  ),
  timeout: 1200,
)
