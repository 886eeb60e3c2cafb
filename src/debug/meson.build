debug_libraries = [
  runtime_dep,
  dependency('absl_strings', include_type: 'system'),
  cpp.find_library('csv'),
  dependency('nlohmann_json', include_type: 'system'),
]

debug_dep = declare_dependency(
  link_with: static_library(
    'weir_debug',
    'announcer.cpp',
    'changes.cpp',
    'csv.cpp',
    'explain.cpp',
    'recording.cpp',
    'tape.cpp',
    'trail.cpp',
    'verifier.cpp',
    'what_if.cpp',
    'wording.cpp',
    # These print, and are the slow ones to compile: they make the second batch.
    'actor_state.cpp',
    'changes_report.cpp',
    'explanation_json.cpp',
    'explanation_text.cpp',
    dependencies: debug_libraries,
    # The time goes into the engine and the codec.
    override_options: ['unity=on', 'unity_size=9', 'optimization=1'],
  ),
  dependencies: debug_libraries,
)
