cli_tests = [
  'audit',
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
