boost_test_dep = declare_dependency(
  dependencies: cpp.find_library('boost_unit_test_framework'),
  compile_args: ['-DBOOST_TEST_DYN_LINK'],
)

# Every test program links this for its main().
test_main_dep = declare_dependency(
  link_whole: static_library('test_main', 'main.cpp', dependencies: boost_test_dep),
  dependencies: boost_test_dep,
  compile_args: ['-DWEIR_SOURCE_DIR="@0@"'.format(meson.project_source_root())],
)

# Optimising test bodies costs more time than it saves.
test_options = ['optimization=0']

subdir('core')
subdir('codec')
subdir('telemetry')
subdir('agent')
subdir('engine')
subdir('runtime')
subdir('dst')
subdir('file')
subdir('fuzz')
subdir('chargeback')
subdir('sim')
subdir('cli')
subdir('http')
subdir('integration')
subdir('kubernetes')
subdir('hosts')
subdir('chaos')
subdir('bench')
