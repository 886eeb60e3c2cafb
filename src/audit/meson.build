audit_dep = declare_dependency(
  link_with: static_library(
    'weir_audit',
    'auditor.cpp',
    'findings.cpp',
    'judge.cpp',
    dependencies: debug_dep,
    # The time goes into the codec.
    override_options: ['unity=on', 'unity_size=3', 'optimization=1'],
  ),
  dependencies: debug_dep,
)
