actors_libraries = [cpp.find_library('caf_core'), dependency('threads')]

actors_dep = declare_dependency(
  link_with: static_library(
    'weir_actors',
    'card_actor.cpp',
    'cluster_actor.cpp',
    'crew.cpp',
    'engine.cpp',
    'fleet_actor.cpp',
    'job_actor.cpp',
    'node_actor.cpp',
    dependencies: [core_dep, actors_libraries],
    # One batch reads CAF's headers once.
    override_options: ['unity=on', 'unity_size=8'],
  ),
  dependencies: [core_dep, actors_libraries],
)
