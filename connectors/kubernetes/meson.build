clusters_libraries = [
  kubernetes_dep,
  local_connectors_dep,
  dependency('libcurl', version: '>=7.85', include_type: 'system'),
]

clusters_dep = declare_dependency(
  link_with: static_library(
    'weir_clusters',
    'caller.cpp',
    'client.cpp',
    'clusters.cpp',
    'credentials.cpp',
    'watch.cpp',
    'worker.cpp',
    dependencies: clusters_libraries,
    override_options: ['unity=on', 'unity_size=6', 'optimization=1'],
  ),
  dependencies: clusters_libraries,
)
