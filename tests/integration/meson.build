test(
  'connector',
  executable(
    'connector_test',
    'connector_test.cpp',
    dependencies: [connectors_dep, test_main_dep],
    override_options: test_options,
  ),
  suite: 'integration',
  timeout: 180,
)

# These two follow real clocks, so no other test runs beside them.
test('demo', find_program('demo'), args: weir_exe, suite: 'integration', is_parallel: false, timeout: 180)

test('kafka', find_program('run'), args: weir_exe, suite: 'integration', is_parallel: false, timeout: 900)
