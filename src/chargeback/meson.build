chargeback_libraries = [debug_dep]

chargeback_dep = declare_dependency(
  link_with: static_library(
    'weir_chargeback',
    'bookkeeper.cpp',
    'capacity.cpp',
    'formats.cpp',
    'meter.cpp',
    'reservations.cpp',
    'statement.cpp',
    dependencies: chargeback_libraries,
    # The time goes into the codec.
    override_options: ['unity=on', 'unity_size=6', 'optimization=1'],
  ),
  dependencies: chargeback_libraries,
)
