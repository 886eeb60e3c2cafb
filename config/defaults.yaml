# Every setting at its default: an empty file means the same. docs/configuration.md has the bounds.

kafka:
  brokers: 127.0.0.1:9092 # Or several, in a list or with commas.
  prefix: weir # Topics weir.events, weir.metrics, weir.decisions and weir.journal.
  shards: [] # With [east, west], the shards weir.east and weir.west, each with its four topics.
  teams: [] # With [{name: ml, pool: /ml}], the topic weir.team.ml, bound to that pool.
  format: protobuf # Or json. Of events, metrics and decisions.
  partitions: 1 # Of the topics that Weir creates; the journal always has one.
  replication: -1 # Of the topics that Weir creates; -1 takes the broker's default.
#  schema_id: 7 # Gives each decision a Schema Registry header with this id.
  properties: {} # For librdkafka: TLS, SASL and tuning. See tls-sasl.yaml.

journal:
  retention: 24h # How far back it can be replayed. What a restore needs is always kept.
  snapshot_interval: 5m # Shorter while the journal grows fast.

shadow:
#  of: weir # Reads that prefix's input, and acts on nothing. Needs another kafka.prefix.

standalone:
#  directory: state # Keeps the journal, the input and the output here, with no Kafka.

engine:
  threads: 1 # Their number changes no decision.
  events_per_tick: 10000 # The rest wait for the next tick.

http:
#  listen: 127.0.0.1:8080 # Or off. Without it: this, or a free port if this is taken.
#  advertise: https://weir-1.example.org:8080 # Where standbys send callers.
#  tls_certificate: weir.crt # In PEM, like the key.
#  tls_key: weir.key
  tokens: [] # Such as [{name: ops, role: admin, secret_file: ops.token}]. Needed off loopback.

log:
  format: text # Or json.

channel:
  window: 5s # Readings are averaged over this long,
  smoothing: 0.4 # then blended in with this weight a second.
  spike: 200ms # Congestion counts once it has lasted this long.
  cycle: 2s # The shortest forecast. A climb from 50% to 90% within two marks a task bursty.
  stale_after: 60s # A link that falls silent for this long takes no new bandwidth.
  overhead: 0 # The fraction of each link's rate that protocols use up.
  isolation_loss: 0 # The fraction of a card's capacity lost when tenants share it.
  threshold: 0.01 # A reading must move by this fraction to refresh the capacity matrix.
  prediction: true # Go by the worse of present and forecast values,
  lookahead: 10s # looking this far ahead.
  burst_room: 0.2 # Kept free for a task that is marked bursty, as a part of its bandwidth.

placement:
  policy: packing # Or water-filling, which learns nothing; or a baseline: fgd, best-fit, least-allocated.
  ack_timeout: 60s # How long a node has to answer a command.
  backoff: 1s # The pause after a refused or timed-out attempt,
  max_backoff: 5m # which doubles up to this.
  remember_ended: 24h # For this long, a submit of an ended run is rejected.
  max_waiting_jobs: 1000000 # While this many wait, new jobs are rejected.
  tasks_per_tick: 10000 # Further placements are carried over.
  hold_after: 60s # A job that has waited this long may get room held for it,
  max_holds: 4 # and this many at once.
  topology_label: rack # The node label of which a gang prefers one value.
  home_wait: 10m # How long a stateful task waits for its own node.

preemption:
  enabled: true # Only the tasks of preemptible jobs are ever evicted.
  min_runtime: 30s # How long a task runs before it may be evicted,
  grace: 30s # and how long it may then run on, to save its work.
  interval: 5s # How soon after a change the jobs that found no victims look again.
  victims: cheapest # Or lowest-priority.

migration:
  enabled: true # Only jobs that are submitted as migratable ever move.
  interval: 5s # The pause between correction passes, while tasks are in trouble.
  step_timeout: 30s # How long a node has to answer one step.
  cooldown: 60s # How long a task stays where a migration has left it.
  claim: 5m # How long a task in trouble keeps freed bandwidth from new work.
  margin: 0.1 # A new place must be this fraction within the task's limits.
  copy_bandwidth: 1G # Booked for one copy; but at most a tenth of the task's narrowest link.
  per_job: 2 # The most migrations at once of one job's tasks,
  per_link: 2 # over one link,
  per_cluster: 32 # and in one cluster.
  drain_releases: 8 # The most tasks that draining releases in one pass of a cluster.
  defrag_moves: 4 # The most migrations that make room for one waiting job; 0 for none.

reconciliation:
  grace: 30s # How long a node's reports must differ from the ledger before Weir acts.
  suspect_after: 30s # A node that has sent reports and is then this silent takes no new work,
  lost_after: 5m # and after this long its tasks wait for another place.
  hold_fraction: 0.3 # No node is declared lost while more than this part of them is suspect,
  hold_nodes: 3 # and at least this many.

objectives:
  cost: 0 # What a place's score loses for each unit of money an hour,
  energy: 0 # for each kilowatt,
  carbon: 0 # and for each kilogram of CO2 an hour.
  card_watts: 300 # What a busy accelerator draws, unless model_watts has its model: {H100: 700}.
  core_watts: 5 # What a busy core draws.
  margin: 5m # A job that waits for a better hour plans to end this long before its deadline.
  max_deferred: 1000 # The most jobs that wait so at once; 0 for none.

# A submit picks one by its `service_class`, and its own fields override the class's.
service_classes:
#  - {name: control, max_delay: 2ms, max_loss: 0.0001, priority: 100, burst_room: 0.5}
#  - {name: video, max_delay: 20ms, max_loss: 0.001, priority: 10, burst_room: 0.2}
#  - {name: bulk, priority: -10}

# A submit picks one by its `pool`. A parent need not be listed.
pools:
#  - {path: /ml, reservation: {gpu: 8, bandwidth: 50G}, limit: {gpu: 16}, share: 2}
#  - {path: /ml/vision, reservation: {gpu: 4}}
#  - {path: /web/search, reservation: {cpu: 64, memory: 256Gi}, share: {default: 1, gpu: 0.5}}

# What clusters lend to batch work; see docs/lending.md.
leases:
#  - {cluster: serving, max: {gpu: 4}, timezone: Europe/Berlin, windows: [{start: "22:00", end: "06:00"}]}

# What no placement may break; see docs/rules.md.
rules:
#  - {name: eu-data, pool: /ml, require: {region: eu}}

# Nodes that may be rented; see docs/overflow.md.
overflow:
#  - {name: cloud, resources: {gpu: 8, cpu: 96}, max_nodes: 4, price: 20, budget: 400}

# Collectors to read; see docs/telemetry.md.
telemetry:
#  - {topic: otlp_metrics, format: otlp_proto}
#  - {url: "http://n1:9100/metrics", node: n1, interval: 5s}

# Clusters whose pods Weir schedules; see docs/kubernetes.md.
kubernetes:
#  - {cluster: east, kubeconfig: east.yaml}
