objectives: {carbon: 100}
