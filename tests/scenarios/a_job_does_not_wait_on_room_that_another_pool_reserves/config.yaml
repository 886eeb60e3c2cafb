objectives: {carbon: 1}
pools: [{path: /a}, {path: /b, reservation: {gpu: 1}}]
