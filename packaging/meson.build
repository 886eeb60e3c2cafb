# What `meson install` puts beside the program. No installed file names the prefix, and none goes
# to /etc, where it would overwrite an operator's own.
data = get_option('datadir')

generated = []
foreach output, how : {
  'weir.1': [['__manual'], get_option('mandir') / 'man1'],
  'weir': [['completion', 'bash'], data / 'bash-completion/completions'],
  '_weir': [['completion', 'zsh'], data / 'zsh/site-functions'],
  'weir.fish': [['completion', 'fish'], data / 'fish/vendor_completions.d'],
}
  generated += custom_target(
    output + '_text',
    output: output,
    command: [weir_exe, how[0]],
    capture: true,
    install: true,
    install_dir: how[1],
  )
endforeach
alias_target('product', weir_exe, agent_exe, generated)

install_subdir(
  '../schemas',
  install_dir: data / 'weir',
  exclude_files: ['meson.build', 'weir/v1/meson.build'],
)
install_subdir('../config', install_dir: data / 'weir')
install_subdir('../deploy', install_dir: data / 'weir')
install_subdir('../examples', install_dir: data / 'weir')
install_data('weir.yaml', install_dir: data / 'weir/config')
install_subdir('../docs', install_dir: data / 'doc/weir')
install_data('../README.md', install_dir: data / 'doc/weir')
install_data('weir.service', install_dir: 'lib/systemd/system')

install_data('agent.yaml', install_dir: data / 'weir')
install_data('weir-agent.service', install_dir: 'lib/systemd/system')
install_data('../examples/hooks/process.py', install_dir: 'lib/weir-agent')
install_man('weir-agent.8')
