pools:
  - {path: /ml/a, reservation: {gpu: 1}}
  - {path: /ml/b, reservation: {gpu: 1}}
  - {path: /ads, reservation: {gpu: 2}}
