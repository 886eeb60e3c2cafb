placement: {max_waiting_jobs: 1}
