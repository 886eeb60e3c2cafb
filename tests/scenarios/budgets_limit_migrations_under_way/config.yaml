migration: {per_link: 1}
