sharing_dep = declare_dependency(
  link_with: static_library(
    'weir_sharing',
    'fleet.cpp',
    'instances.cpp',
    'jobs.cpp',
    'quotas.cpp',
    'trial.cpp',
    dependencies: sim_dep,
    # The time goes into the engine.
    override_options: ['unity=on', 'unity_size=5', 'optimization=1'],
  ),
  dependencies: sim_dep,
)
