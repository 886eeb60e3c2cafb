telemetry_test = executable(
  'telemetry_test',
  'formats_test.cpp',
  'names_test.cpp',
  'readings_test.cpp',
  'recordings_test.cpp',
  dependencies: [test_main_dep, telemetry_dep, agent_dep, runtime_dep, codec_libraries],
  override_options: test_options + ['unity=on'],
)

test('telemetry', telemetry_test, args: '--run_test=!recordings', timeout: 120)
test('telemetry_recordings', telemetry_test, args: '--run_test=recordings', timeout: 120)
