kafka_libraries = [
  local_connectors_dep,
  dependency('rdkafka', version: '>=2.0.2', include_type: 'system'),
]

kafka_dep = declare_dependency(
  link_with: static_library(
    'weir_kafka',
    'cluster.cpp',
    'journal.cpp',
    'mock_broker.cpp',
    'properties.cpp',
    'reader.cpp',
    'service.cpp',
    'source.cpp',
    'topics.cpp',
    'watcher.cpp',
    'writer.cpp',
    dependencies: kafka_libraries,
    override_options: ['unity=on', 'unity_size=8'],
  ),
  dependencies: kafka_libraries,
)
