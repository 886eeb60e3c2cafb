cli_dependencies = [
  core_dep,
  codec_dep,
  actors_dep,
  connectors_dep,
  feeds_dep,
  clusters_dep,
  http_dep,
  debug_dep,
  chargeback_dep,
  audit_dep,
  sim_dep,
  scenario_dep,
  sharing_dep,
  lending_dep,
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
  'audit.cpp',
  'chargeback.cpp',
  'check_config.cpp',
  'check_telemetry.cpp',
  'control.cpp',
  'demo.cpp',
  'explain.cpp',
  'figures.cpp',
  'forecast.cpp',
  'get.cpp',
  'names.cpp',
  'open_journal.cpp',
  'record.cpp',
  'remote.cpp',
  'replay.cpp',
  'replay_journal.cpp',
  'run.cpp',
  'simulate.cpp',
  'simulate_lending.cpp',
  'simulate_scenario.cpp',
  'simulate_sharing.cpp',
  'submit.cpp',
  'tables.cpp',
  'telemetry_report.cpp',
  'terminal.cpp',
  'watch.cpp',
)

# CLI11 is slow to optimise and runs once. It is linked last, since the linker keeps the first copy
# of a template's code that it meets.
cli_main = static_library(
  'weir_main',
  'command_line.cpp',
  'completion.cpp',
  'main.cpp',
  'manual.cpp',
  'remote_flags.cpp',
  dependencies: [dependency('CLI11', include_type: 'system'), core_dep, dependency('absl_strings', include_type: 'system')],
  override_options: ['optimization=0', 'unity=on', 'unity_size=8'],
)

weir_exe = executable(
  'weir',
  cli_sources,
  dependencies: [allocator_dep, cli_dependencies, declare_dependency(link_with: cli_main)],
  # The time goes into the libraries.
  override_options: ['unity=on', 'unity_size=8', 'optimization=1'],
  install: true,
)

agent_exe = executable(
  'weir-agent',
  'agent_main.cpp',
  dependencies: [agent_service_dep, dependency('CLI11', include_type: 'system')],
  override_options: ['optimization=0'],
  install: true,
)

# Meson builds a program beside its sources; people look for it at the top of the build folder.
foreach name : ['weir', 'weir-agent']
  meson.add_postconf_script(
    find_program('ln'),
    '-sfn',
    'src/cli' / name,
    meson.project_build_root() / name,
  )
endforeach
