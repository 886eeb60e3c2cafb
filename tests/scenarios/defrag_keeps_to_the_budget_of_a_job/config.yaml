migration: {per_job: 1}
