# The settings of weir-agent. /usr/share/doc/weir-agent/agent.md describes them all, and
# `weir-agent --describe --config FILE` shows what they make of this host.
kafka:
  brokers: 127.0.0.1:9092
  prefix: weir

# The default is this host's name, in the cluster "default".
# node: {name: n1, cluster: east, labels: {rack: r1}}

# The default is every physical NIC, at its own speed.
# links:
#   - {name: eth0, bandwidth: 25G, path: [rack1]}

# Without hooks the agent only measures. With these, whoever may submit a job may run any program
# on this host, as the user nobody.
# hooks:
#   start: [/usr/lib/weir-agent/process.py, nobody, /run/weir-tasks]
#   wait: [/usr/lib/weir-agent/process.py, nobody, /run/weir-tasks]
#   stop: [/usr/lib/weir-agent/process.py, nobody, /run/weir-tasks]
