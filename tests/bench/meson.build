# These are optimised: the linker may take a template's code from any file that uses it.
rig_dep = declare_dependency(
  link_with: static_library('bench_rig', 'rig.cpp', dependencies: sim_dep),
  dependencies: [allocator_dep, sim_dep, local_connectors_dep],
)

benches = {}
foreach name : ['packing', 'rates', 'scale', 'ticks']
  benches += {
    name: executable('weir_bench_' + name, name + '.cpp', dependencies: rig_dep),
  }
endforeach

# A benchmark checks its own work. These keep them running, and judge no speed.
test('bench_runs', benches['rates'], args: ['64', 'packing', '2'], timeout: 300)
test('scale_bench_runs', benches['scale'], args: ['plain', '64', 'packing', 'scale.snapshot'])
test('ticks_bench_runs', benches['ticks'], args: ['64'])

test(
  'sharing_bench_runs',
  executable('weir_bench_sharing', 'sharing.cpp', dependencies: [sim_dep, actors_dep]),
  args: ['200', '10', '1000'],
  timeout: 300,
)

executable(
  'weir_bench_recovery',
  'recovery.cpp',
  dependencies: [local_connectors_dep, test_world_dep],
  override_options: test_options,
)

subdir('kafka')
