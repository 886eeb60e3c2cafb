codec_libraries = [
  dependency('absl_int128', include_type: 'system'),
  dependency('absl_strings', include_type: 'system'),
  dependency('absl_time', include_type: 'system'),
  dependency('libxxhash', include_type: 'system'),
  dependency('nlohmann_json', include_type: 'system'),
  dependency('yaml-cpp', include_type: 'system'),
]

# Protobuf stays behind this library: its users neither include nor wait for generated code.
codec_dep = declare_dependency(
  link_with: static_library(
    'weir_codec',
    'config.cpp',
    'decision_codec.cpp',
    'event_decoder.cpp',
    'event_encoder.cpp',
    'field.cpp',
    'journal_codec.cpp',
    'journal_decoder.cpp',
    'journal_encoder.cpp',
    'journal_policy.cpp',
    'json_reader.cpp',
    'json_value.cpp',
    'json_writer.cpp',
    'kafka_settings.cpp',
    'quantity.cpp',
    'record.cpp',
    'resource_list.cpp',
    'sample_decoder.cpp',
    'settings.cpp',
    'text.cpp',
    'time.cpp',
    'yaml_file.cpp',
    dependencies: [core_dep, schemas_dep, codec_libraries],
    override_options: ['unity=on', 'unity_size=7'],
  ),
  dependencies: core_dep,
)
