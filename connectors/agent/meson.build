agent_service_libraries = [host_dep, kafka_client_dep, system_dep]

agent_service_dep = declare_dependency(
  link_with: static_library(
    'weir_agent_service',
    'crew.cpp',
    'gateway.cpp',
    'kafka_wire.cpp',
    'service.cpp',
    'stdio_wire.cpp',
    'store.cpp',
    dependencies: agent_service_libraries,
    override_options: ['unity=on', 'unity_size=6', 'optimization=1'],
  ),
  dependencies: agent_service_libraries,
)
