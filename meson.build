project(
  'weir',
  'cpp',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0',
  default_options: [
    'cpp_std=c++20',
    'warning_level=2',
    'werror=true',
    'optimization=2',
    'debug=false',
    # Under -fPIC, g++ inlines no function that another library might replace.
    'b_staticpic=false',
  ],
)

cpp = meson.get_compiler('cpp')

add_project_arguments(
  # Fused multiply-add would make a score depend on the processor.
  '-ffp-contract=off',
  '-fopenmp-simd',
  '-Wshadow=local',
  # Designated initialisers leave members at their defaults on purpose.
  '-Wno-missing-field-initializers',
  # g++ 12 reports these wrongly inside std::string and std::optional (GCC bugs 105329, 80635).
  '-Wno-restrict',
  '-Wno-maybe-uninitialized',
  '-DWEIR_VERSION="@0@"'.format(meson.project_version()),
  language: 'cpp',
)

includes = include_directories('.', 'src')

# One library a layer. Includes point one way: each layer uses only those listed before it.
subdir('src/core')
subdir('schemas')
subdir('src/codec')
subdir('src/telemetry')
subdir('src/agent')
subdir('src/kubernetes')
subdir('actors')
subdir('src/runtime')
subdir('src/debug')
subdir('src/chargeback')
subdir('src/audit')
subdir('src/view')
subdir('dashboard')
subdir('connectors')
subdir('src/sim')
subdir('src/cli')
subdir('packaging')
if get_option('tests')
  subdir('tests')
endif
