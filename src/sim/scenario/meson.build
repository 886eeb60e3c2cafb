scenario_libraries = [
  sim_dep,
  connectors_dep,
  dependency('nlohmann_json', include_type: 'system'),
  dependency('threads'),
  dependency('yaml-cpp', include_type: 'system'),
]

scenario_dep = declare_dependency(
  link_with: static_library(
    'weir_scenario',
    # The world.
    'agents.cpp',
    'collectors.cpp',
    'link_queue.cpp',
    'measures.cpp',
    'network.cpp',
    'traffic.cpp',
    'world.cpp',
    # What is read, and what is reported.
    'comparison.cpp',
    'html_report.cpp',
    'report.cpp',
    'scenario_file.cpp',
    'series.cpp',
    'shape_reader.cpp',
    'svg_plot.cpp',
    'yaml_value.cpp',
    dependencies: scenario_libraries,
    override_options: ['unity=on', 'unity_size=5'],
  ),
  dependencies: scenario_libraries,
)
