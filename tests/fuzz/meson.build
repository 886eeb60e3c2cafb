fuzz_libraries = [scenario_dep, telemetry_dep, local_connectors_dep]

fuzz_targets = static_library(
  'fuzz_targets',
  'targets.cpp',
  dependencies: fuzz_libraries,
  override_options: test_options,
)

# This keeps the targets working. The fuzzing itself is for scripts/fuzz.
test(
  'fuzz_seeds',
  executable(
    'fuzz_seeds',
    'seeds.cpp',
    link_with: fuzz_targets,
    dependencies: fuzz_libraries,
    override_options: test_options,
  ),
  args: [meson.project_source_root(), meson.current_build_dir() / 'corpus'],
  timeout: 120,
)

# It links only with clang.
executable(
  'weir_fuzz',
  'fuzzer.cpp',
  link_with: fuzz_targets,
  dependencies: fuzz_libraries,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
