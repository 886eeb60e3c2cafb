protoc = find_program('protoc')

schema_code = []
schema_headers = []
foreach name : ['events', 'decisions', 'policy', 'journal', 'snapshot']
  generated = custom_target(
    name + '_schema',
    input: name + '.proto',
    output: [name + '.pb.cc', name + '.pb.h'],
    command: [
      protoc,
      '--proto_path=@SOURCE_ROOT@/schemas',
      '--cpp_out=@BUILD_ROOT@/schemas',
      '@INPUT@',
    ],
  )
  schema_code += generated
  schema_headers += generated[1]
endforeach
