pools:
  - {path: /owner, reservation: {gpu: 1}}
  - {path: /guest}
