test(
  'codec',
  executable(
    'codec_test',
    'event_test.cpp',
    dependencies: [test_main_dep, codec_dep, schemas_dep],
    override_options: test_options,
  ),
)
