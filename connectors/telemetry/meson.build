feeds_libraries = [
  telemetry_dep,
  kafka_client_dep,
  local_connectors_dep,
  dependency('libcurl', version: '>=7.85', include_type: 'system'),
]

feeds_dep = declare_dependency(
  link_with: static_library(
    'weir_feeds',
    'listener.cpp',
    'scraper.cpp',
    'topic_feed.cpp',
    dependencies: feeds_libraries,
    override_options: ['unity=on', 'optimization=1'],
  ),
  dependencies: feeds_libraries,
)
