local_connectors_libraries = [
  runtime_dep,
  codec_dep,
  dependency('absl_strings', include_type: 'system'),
]

local_connectors_dep = declare_dependency(
  link_with: static_library(
    'weir_local',
    'event_lines.cpp',
    'input_file.cpp',
    'output.cpp',
    '../system/stop_signals.cpp',
    dependencies: local_connectors_libraries,
    override_options: ['unity=on', 'unity_size=16'],
  ),
  dependencies: local_connectors_libraries,
)
