test(
  'codec',
  executable(
    'codec_test',
    'config_test.cpp',
    'constraint_test.cpp',
    'decision_test.cpp',
    'event_test.cpp',
    'journal_test.cpp',
    'manual_test.cpp',
    'pool_test.cpp',
    'property_test.cpp',
    'random_model.cpp',
    'reject_test.cpp',
    'wire_test.cpp',
    dependencies: [test_main_dep, codec_dep, codec_libraries, schemas_dep],
    override_options: test_options + ['unity=on', 'unity_size=4'],
  ),
)
