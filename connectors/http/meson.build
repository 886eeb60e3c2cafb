# The dashboard draws its charts with the system's copy of Chart.js, which is built in.
asset_code = custom_target(
  'assets',
  input: [dashboard_files, openapi_file, get_option('chart_js')],
  output: 'assets.cpp',
  command: [find_program('../../scripts/embed'), '@INPUT@'],
  capture: true,
)

http_libraries = [
  view_dep,
  local_connectors_dep,
  dependency('libcurl', version: '>=7.85', include_type: 'system'),
  dependency('openssl', include_type: 'system'),
  dependency('prometheus-cpp-core', include_type: 'system'),
  dependency('threads'),
]

http_dep = declare_dependency(
  link_with: [
    static_library(
      'weir_http',
      'access.cpp',
      'client.cpp',
      'inbox.cpp',
      'inquest.cpp',
      'meters.cpp',
      'streams.cpp',
      'window.cpp',
      # The second batch.
      'api.cpp',
      'console.cpp',
      'message.cpp',
      'posting.cpp',
      dependencies: http_libraries,
      override_options: ['unity=on', 'unity_size=7', 'optimization=1'],
    ),
    # Only these include Asio and Beast.
    static_library(
      'weir_server',
      'connection.cpp',
      'server.cpp',
      dependencies: http_libraries,
      override_options: ['unity=on', 'optimization=1'],
    ),
    static_library('weir_assets', asset_code, include_directories: includes),
  ],
  dependencies: http_libraries,
)
