local_connectors_libraries = [
  runtime_dep,
  codec_dep,
  dependency('absl_strings', include_type: 'system'),
  dependency('libxxhash', include_type: 'system'),
  dependency('yaml-cpp', include_type: 'system'),
]

local_connectors_dep = declare_dependency(
  link_with: static_library(
    'weir_local',
    'decision_file.cpp',
    'event_lines.cpp',
    'file.cpp',
    'input_file.cpp',
    'journal_file.cpp',
    'journal_frames.cpp',
    'line_source.cpp',
    'local_journal.cpp',
    'output.cpp',
    'policy_file.cpp',
    'standalone.cpp',
    '../system/stop_signals.cpp',
    dependencies: local_connectors_libraries,
    override_options: ['unity=on', 'unity_size=16'],
  ),
  dependencies: local_connectors_libraries,
)
