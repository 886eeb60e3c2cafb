test(
  'kubernetes',
  executable(
    'kubernetes_test',
    'cel_test.cpp',
    'declarations_test.cpp',
    dependencies: [test_main_dep, kubernetes_dep],
    override_options: test_options + ['unity=on'],
  ),
)

foreach name : ['devices', 'faults', 'kubectl', 'meaning', 'migration', 'resources']
  test(
    'kubernetes_' + name,
    find_program('run'),
    args: [weir_exe, '-m', 'unittest', '--verbose', name + '_test'],
    depends: agent_exe,
    suite: 'integration',
    is_parallel: false,
    timeout: 1200,
  )
endforeach
