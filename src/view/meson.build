view_dep = declare_dependency(
  link_with: static_library(
    'weir_view',
    'board.cpp',
    'census.cpp',
    'link_facts.cpp',
    'link_history.cpp',
    'migration_log.cpp',
    'node_facts.cpp',
    'present_status.cpp',
    'query.cpp',
    # These answer in JSON, and make the second batch.
    'decisions.cpp',
    'jobs.cpp',
    'links.cpp',
    'matrix.cpp',
    'migrations.cpp',
    'nodes.cpp',
    'pools.cpp',
    dependencies: debug_dep,
    override_options: ['unity=on', 'unity_size=8', 'optimization=1'],
  ),
  dependencies: debug_dep,
)
