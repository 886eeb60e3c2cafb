migration: {per_cluster: 1}
