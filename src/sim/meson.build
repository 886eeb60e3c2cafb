sim_sources = files(
  'csv_table.cpp',
  'demo_fleet.cpp',
  'demo_narrator.cpp',
  'series_table.cpp',
  'simulation.cpp',
  'trace.cpp',
)

sim_libraries = [
  runtime_dep,
  codec_dep,
  cpp.find_library('csv'),
  dependency('absl_strings', include_type: 'system'),
]

sim_dep = declare_dependency(
  link_with: static_library('weir_sim', sim_sources, dependencies: sim_libraries),
  dependencies: sim_libraries,
)

subdir('scenario')
subdir('sharing')
subdir('lending')
