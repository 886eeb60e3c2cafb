pools:
  - {path: /ml, reservation: {gpu: 2}}
  - {path: /ml/a}
  - {path: /ads, share: 100}
