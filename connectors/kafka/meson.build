kafka_libraries = [
  local_connectors_dep,
  dependency('rdkafka', version: '>=2.0.2', include_type: 'system'),
]

kafka_dep = declare_dependency(
  link_with: static_library(
    'weir_kafka',
    'advice.cpp',
    'bell.cpp',
    'cluster.cpp',
    'continuity.cpp',
    'group.cpp',
    'handles.cpp',
    'journal.cpp',
    'journal_log.cpp',
    'mock_broker.cpp',
    'properties.cpp',
    'reader.cpp',
    'reporter.cpp',
    'seats.cpp',
    'service.cpp',
    'shard.cpp',
    'shard_thread.cpp',
    'source.cpp',
    'topics.cpp',
    'trimmer.cpp',
    'watcher.cpp',
    'writer.cpp',
    dependencies: kafka_libraries,
    override_options: ['unity=on', 'unity_size=11'],
  ),
  dependencies: kafka_libraries,
)
