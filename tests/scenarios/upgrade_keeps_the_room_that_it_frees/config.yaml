pools:
  - {path: /web}
  - {path: /etl, share: 0.1}
