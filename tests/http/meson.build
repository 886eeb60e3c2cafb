foreach name : ['access', 'api', 'command', 'metrics', 'package', 'server', 'telemetry']
  test('http_' + name, find_program('run'), args: [weir_exe, name + '_test'], timeout: 600)
endforeach

# These follow real clocks, so no other test runs beside them.
foreach name : ['browser', 'kafka']
  test(
    'http_' + name,
    find_program('run'),
    args: [weir_exe, name + '_test'],
    suite: 'integration',
    is_parallel: false,
    timeout: 900,
  )
endforeach
