# What any program needs to read and write records.
kafka_client_libraries = [log_dep, dependency('rdkafka', version: '>=2.0.2', include_type: 'system')]

kafka_client_dep = declare_dependency(
  link_with: static_library(
    'weir_kafka_client',
    'advice.cpp',
    'bell.cpp',
    'cluster.cpp',
    'handles.cpp',
    'properties.cpp',
    'reader.cpp',
    'reporter.cpp',
    'topics.cpp',
    'writer.cpp',
    dependencies: kafka_client_libraries,
    override_options: ['unity=on', 'unity_size=12'],
  ),
  dependencies: kafka_client_libraries,
)

kafka_libraries = [local_connectors_dep, kafka_client_dep]

kafka_dep = declare_dependency(
  link_with: static_library(
    'weir_kafka',
    'continuity.cpp',
    'group.cpp',
    'journal.cpp',
    'journal_log.cpp',
    'mock_broker.cpp',
    'seats.cpp',
    'service.cpp',
    'shard.cpp',
    'shard_thread.cpp',
    'source.cpp',
    'trimmer.cpp',
    'watcher.cpp',
    dependencies: kafka_libraries,
    override_options: ['unity=on', 'unity_size=12'],
  ),
  dependencies: kafka_libraries,
)
