preemption: {enabled: false}
pools:
  - {path: /a}
  - {path: /b}
  - {path: /c, reservation: {gpu: 1}}
