host_libraries = [
  agent_dep,
  log_dep,
  dependency('absl_strings', include_type: 'system'),
  dependency('dl'),
  dependency('libbpf', version: '>=1.0', include_type: 'system'),
  dependency('libnftables', include_type: 'system'),
  dependency('libnl-route-3.0', include_type: 'system'),
  dependency('threads'),
]

host_dep = declare_dependency(
  link_with: static_library(
    'weir_host',
    'cgroups.cpp',
    'dry_machine.cpp',
    'hardware.cpp',
    'nvml.cpp',
    'packet_filter.cpp',
    'process.cpp',
    'system.cpp',
    # The second batch, which has libnl's headers.
    'counters.cpp',
    'linux_machine.cpp',
    'netlink.cpp',
    'routes.cpp',
    'shaper.cpp',
    'surveyor.cpp',
    dependencies: host_libraries,
    override_options: ['unity=on', 'unity_size=7', 'optimization=1'],
  ),
  dependencies: host_libraries,
)
