runtime_sources = files(
  'rejects.cpp',
  'replayer.cpp',
)

runtime_libraries = [core_dep]

runtime_dep = declare_dependency(
  link_with: static_library('weir_runtime', runtime_sources, dependencies: runtime_libraries),
  dependencies: runtime_libraries,
)
