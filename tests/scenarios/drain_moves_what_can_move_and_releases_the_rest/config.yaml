migration: {drain_releases: 1}
