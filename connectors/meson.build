subdir('file')
subdir('kafka')

connectors_dep = declare_dependency(dependencies: [local_connectors_dep, kafka_dep])
