kubernetes_libraries = [codec_dep, codec_libraries, dependency('re2', include_type: 'system')]

kubernetes_dep = declare_dependency(
  link_with: static_library(
    'weir_kubernetes',
    'cel.cpp',
    'cel_values.cpp',
    'claims.cpp',
    'constraints.cpp',
    'devices.cpp',
    'job.cpp',
    'node.cpp',
    'object.cpp',
    'pod.cpp',
    'store.cpp',
    'ticket.cpp',
    'outbox.cpp',
    # The second batch.
    'binder.cpp',
    'books.cpp',
    'bridge.cpp',
    'declarations.cpp',
    'errands.cpp',
    'gangs.cpp',
    'registrar.cpp',
    'steward.cpp',
    'steward_moves.cpp',
    'usage.cpp',
    'usher.cpp',
    dependencies: kubernetes_libraries,
    override_options: ['unity=on', 'unity_size=12', 'optimization=1'],
  ),
  dependencies: kubernetes_libraries,
)
