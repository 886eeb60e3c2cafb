test(
  'file',
  executable(
    'file_test',
    'format_test.cpp',
    'line_source_test.cpp',
    'local_journal_test.cpp',
    dependencies: [local_connectors_dep, test_main_dep, test_world_dep],
    override_options: test_options + ['unity=on'],
  ),
  timeout: 300,
)
