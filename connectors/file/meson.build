# What any program needs of files and signals.
system_dep = declare_dependency(
  link_with: static_library(
    'weir_system',
    'file.cpp',
    'input_file.cpp',
    'output.cpp',
    '../system/stop_signals.cpp',
    dependencies: log_dep,
    override_options: ['unity=on'],
  ),
  dependencies: log_dep,
)

local_connectors_libraries = [
  runtime_dep,
  system_dep,
  dependency('absl_strings', include_type: 'system'),
  dependency('libxxhash', include_type: 'system'),
  dependency('yaml-cpp', include_type: 'system'),
]

local_connectors_dep = declare_dependency(
  link_with: static_library(
    'weir_local',
    'decision_file.cpp',
    'event_lines.cpp',
    'journal_file.cpp',
    'journal_frames.cpp',
    'line_source.cpp',
    'local_journal.cpp',
    'policy_file.cpp',
    'standalone.cpp',
    dependencies: local_connectors_libraries,
    override_options: ['unity=on', 'unity_size=16'],
  ),
  dependencies: local_connectors_libraries,
)
