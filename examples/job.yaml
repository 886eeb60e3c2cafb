# For `weir submit examples/job.yaml`. The keys are those of a `submit` in docs/protocol.md, and a
# file may also hold a list of jobs.
job: train
run: monday
pool: /ml/vision
priority: 10
tasks: 4
min_tasks: 4 # A gang: all four start together.
resources: # Of each task.
  gpu: 2
  cpu: 16
  memory: 128Gi
  bandwidth: 10G
models: [H100, H200]
selector: {zone: a}
max_delay: 5ms
migratable: true
spec: '["python", "train.py", "--epochs", "3"]' # For the executor.
