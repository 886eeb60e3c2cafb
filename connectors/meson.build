subdir('file')
subdir('kafka')
subdir('http')

connectors_dep = declare_dependency(dependencies: [local_connectors_dep, kafka_dep])
