agent_dep = declare_dependency(
  link_with: static_library(
    'weir_agent',
    'allotment.cpp',
    'config.cpp',
    'copy.cpp',
    'inventory.cpp',
    'measure.cpp',
    'roster.cpp',
    'steering.cpp',
    # The second batch.
    'flow.cpp',
    'procedure.cpp',
    'saved.cpp',
    dependencies: [codec_dep, codec_libraries],
    override_options: ['unity=on', 'unity_size=7', 'optimization=1'],
  ),
  dependencies: codec_dep,
)
