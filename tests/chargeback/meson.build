test(
  'chargeback',
  executable(
    'chargeback_tests',
    'meter_test.cpp',
    'statement_test.cpp',
    '../runtime/memory_log.cpp',
    dependencies: [test_main_dep, chargeback_dep, workload_dep],
    override_options: test_options + ['unity=on'],
  ),
  timeout: 120,
)
