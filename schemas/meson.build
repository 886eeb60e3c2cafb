protobuf_dep = dependency('protobuf', include_type: 'system')

openapi_file = files('openapi.yaml')

# The generated files mirror the schemas' folders, so that they include one another by full path.
subdir('weir/v1')

schema_includes = include_directories('.', is_system: true)

schemas_dep = declare_dependency(
  link_with: static_library(
    'weir_schemas',
    schema_code,
    include_directories: schema_includes,
    dependencies: protobuf_dep,
    override_options: ['warning_level=0'],
  ),
  sources: schema_headers,
  include_directories: schema_includes,
  dependencies: protobuf_dep,
)
