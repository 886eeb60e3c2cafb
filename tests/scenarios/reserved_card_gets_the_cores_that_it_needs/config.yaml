pools:
  - {path: /gpus, reservation: {gpu: 1}}
  - {path: /other}
