runtime_sources = files(
  'history.cpp',
  'input_clock.cpp',
  'intake.cpp',
  'live_loop.cpp',
  'log.cpp',
  'quarantine.cpp',
  'recovery.cpp',
  'rejects.cpp',
  'replayer.cpp',
  'scribe.cpp',
  'shadow.cpp',
  'snapshot_plan.cpp',
  'tenure.cpp',
  'wall_clock.cpp',
)

runtime_libraries = [core_dep, codec_dep, actors_dep, dependency('spdlog', include_type: 'system')]

runtime_dep = declare_dependency(
  link_with: static_library(
    'weir_runtime',
    runtime_sources,
    dependencies: runtime_libraries,
    override_options: ['unity=on', 'unity_size=8'],
  ),
  dependencies: runtime_libraries,
)
