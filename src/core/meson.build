core_libraries = [
  dependency('fmt', include_type: 'system'),
  dependency('absl_flat_hash_map', include_type: 'system'),
]

core_dep = declare_dependency(
  link_with: static_library(
    'weir_core',
    'model/model.cpp',
    include_directories: includes,
    dependencies: core_libraries,
  ),
  include_directories: includes,
  dependencies: core_libraries,
)
