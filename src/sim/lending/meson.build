lending_dep = declare_dependency(
  link_with: static_library(
    'weir_lending',
    'report.cpp',
    'study_file.cpp',
    'variants.cpp',
    'world.cpp',
    dependencies: scenario_dep,
    # The time goes into the engine.
    override_options: ['unity=on', 'unity_size=4', 'optimization=1'],
  ),
  dependencies: scenario_dep,
)
