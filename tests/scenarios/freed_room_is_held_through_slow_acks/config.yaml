preemption: {min_runtime: 5s, grace: 45s}
