pools:
  - {path: /ml, limit: {gpu: 2}}
  - {path: /ml/a}
  - {path: /ml/b, reservation: {gpu: 1}}
