cli_tests = [
  
  'chargeback',
  'debugger',
  'forecast',
  'lending',
  'packing',
  'published_series',
  'published_trace',
  'replay',
  'replay_clock',
  'replay_stream',
  'replay_threads',
  'scenario',
  'sharing',
  'simulate',
  'standalone',
  'usage',
]

foreach name : cli_tests
  test('cli_' + name, find_program(name + '_test.sh'), args: weir_exe, timeout: 600)
endforeach

plant = executable(
  'plant',
  'plant.cpp',
  dependencies: [local_connectors_dep, debug_dep],
  override_options: test_options,
)
test(
  'cli_audit',
  find_program('audit_test.sh'),
  args: weir_exe,
  env: {'WEIR_PLANT': plant.full_path()},
  depends: plant,
  timeout: 600,
)
