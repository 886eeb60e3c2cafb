subdir('file')
subdir('kafka')
subdir('http')
subdir('telemetry')
subdir('kubernetes')
subdir('host')
subdir('agent')

connectors_dep = declare_dependency(dependencies: [local_connectors_dep, kafka_dep])
