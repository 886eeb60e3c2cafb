rules:
  - {name: rivals, pool: /a, apart_from: /, apart_on: card}
  - {name: certified, pool: /b, models: [H100]}
