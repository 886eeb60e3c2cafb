migration: {defrag_moves: 1}
