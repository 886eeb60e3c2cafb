runtime_sources = files(
  'gathering.cpp',
  'history.cpp',
  'input_clock.cpp',
  'intake.cpp',
  'live_loop.cpp',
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

# The agent takes this alone, and so goes without the actors.
log_libraries = [codec_dep, dependency('spdlog', include_type: 'system')]
log_dep = declare_dependency(
  link_with: static_library('weir_log', 'log.cpp', dependencies: log_libraries),
  dependencies: log_libraries,
)

runtime_libraries = [core_dep, codec_dep, actors_dep, log_dep]

runtime_dep = declare_dependency(
  link_with: static_library(
    'weir_runtime',
    runtime_sources,
    dependencies: runtime_libraries,
    override_options: ['unity=on', 'unity_size=8'],
  ),
  dependencies: runtime_libraries,
)
