pools:
  - {path: /gpus, reservation: {gpu: 1}}
  - {path: /cores, reservation: {cpu: 8}}
