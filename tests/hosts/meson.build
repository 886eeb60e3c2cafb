shared_module('fake_nvml', 'fake_nvml.cpp', override_options: test_options)

# These follow real clocks, so no other test runs beside them.
foreach name, arguments : {
  'acting': ['-m', 'unittest', '--verbose', 'acting_test'],
  'collector': ['-m', 'unittest', '--verbose', 'collector_test'],
  'cutover': ['-m', 'unittest', '--verbose', 'cutover_test'],
  'measuring': ['-m', 'unittest', '--verbose', 'measuring_test'],
  # With a queue this deep, no loss depends on how quick the machine is.
  'testbed': [
    'testbed.py',
    '--cutovers=3',
    '--hold=1',
    '--queue=20000000',
    '--quiet=2s',
    '--max-gap=inf',
  ],
}
  test(
    'hosts_' + name,
    find_program('run'),
    args: [meson.project_build_root(), arguments],
    suite: 'integration',
    is_parallel: false,
    timeout: 900,
  )
endforeach
