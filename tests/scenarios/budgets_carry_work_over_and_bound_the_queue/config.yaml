placement: {tasks_per_tick: 2, max_waiting_jobs: 1}
