otlp_code = custom_target(
  'otlp_schema',
  input: 'otlp.proto',
  output: ['otlp.pb.cc', 'otlp.pb.h'],
  command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--cpp_out=@OUTDIR@', '@INPUT@'],
)

telemetry_dep = declare_dependency(
  link_with: [
    static_library(
      'weir_telemetry',
      'atlas.cpp',
      'dossier.cpp',
      'locate.cpp',
      'series.cpp',
      'translator.cpp',
      'vocabulary.cpp',
      # The second batch.
      'formats.cpp',
      'json_formats.cpp',
      'line_formats.cpp',
      'otlp.cpp',
      'parsing.cpp',
      otlp_code[1],
      dependencies: [codec_dep, codec_libraries, protobuf_dep],
      override_options: ['unity=on', 'unity_size=6'],
    ),
    static_library(
      'weir_otlp',
      otlp_code,
      dependencies: protobuf_dep,
      override_options: ['warning_level=0'],
    ),
  ],
  dependencies: codec_dep,
)
