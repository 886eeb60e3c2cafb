connectors_sources = files(
  'file/event_lines.cpp',
  'file/input_file.cpp',
  'file/output.cpp',
  'kafka/cluster.cpp',
  'kafka/journal.cpp',
  'kafka/mock_broker.cpp',
  'kafka/properties.cpp',
  'kafka/reader.cpp',
  'kafka/service.cpp',
  'kafka/source.cpp',
  'kafka/topics.cpp',
  'kafka/watcher.cpp',
  'kafka/writer.cpp',
  'system/stop_signals.cpp',
)

connectors_libraries = [
  runtime_dep,
  codec_dep,
  dependency('absl_strings', include_type: 'system'),
  dependency('rdkafka', version: '>=2.0.2', include_type: 'system'),
]

connectors_dep = declare_dependency(
  link_with: static_library(
    'weir_connectors',
    connectors_sources,
    dependencies: connectors_libraries,
    override_options: ['unity=on', 'unity_size=8'],
  ),
  dependencies: connectors_libraries,
)
