pools:
  - {path: /ml, reservation: {gpu: 3}}
  - {path: /ml/a, reservation: {gpu: 2}}
  - {path: /ml/b}
  - {path: /web}
