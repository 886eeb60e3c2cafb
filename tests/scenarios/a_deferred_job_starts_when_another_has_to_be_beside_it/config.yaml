objectives: {carbon: 1}
