cli_dependencies = [
  core_dep,
  codec_dep,
  actors_dep,
  connectors_dep,
  debug_dep,
  chargeback_dep,
  sim_dep,
  scenario_dep,
  sharing_dep,
  dependency('nlohmann_json', include_type: 'system'),
]

# It replaces `malloc` for the whole process. The sanitizers need their own.
allocator_dep = []
if get_option('b_sanitize') == 'none'
  allocator_dep = declare_dependency(
    link_args: ['-Wl,--push-state,--no-as-needed', '-lmimalloc', '-Wl,--pop-state'],
  )
  cpp.find_library('mimalloc')
endif

cli_sources = files(
  'chargeback.cpp',
  'check_config.cpp',
  'demo.cpp',
  'explain.cpp',
  'figures.cpp',
  'open_journal.cpp',
  'record.cpp',
  'replay.cpp',
  'replay_journal.cpp',
  'run.cpp',
  'simulate.cpp',
  'simulate_scenario.cpp',
  'simulate_sharing.cpp',
)

# CLI11 is slow to optimise and runs once. It is linked last, since the linker keeps the first copy
# of a template's code that it meets.
cli_main = static_library(
  'weir_main',
  'main.cpp',
  dependencies: [dependency('CLI11', include_type: 'system'), core_dep],
  override_options: ['optimization=0'],
)

weir_exe = executable(
  'weir',
  cli_sources,
  dependencies: [allocator_dep, cli_dependencies, declare_dependency(link_with: cli_main)],
  override_options: ['unity=on', 'unity_size=5'],
)

# Meson builds a program beside its sources; people look for it at the top of the build folder.
meson.add_postconf_script(
  find_program('ln'),
  '-sfn',
  'src/cli/weir',
  meson.project_build_root() / 'weir',
)
