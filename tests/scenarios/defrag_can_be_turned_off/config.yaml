migration: {defrag_moves: 0}
