connectors_sources = files(
  'file/event_lines.cpp',
  'file/input_file.cpp',
  'file/output.cpp',
)

connectors_libraries = [
  runtime_dep,
  codec_dep,
  dependency('absl_strings', include_type: 'system'),
]

connectors_dep = declare_dependency(
  link_with: static_library('weir_connectors', connectors_sources, dependencies: connectors_libraries),
  dependencies: connectors_libraries,
)
