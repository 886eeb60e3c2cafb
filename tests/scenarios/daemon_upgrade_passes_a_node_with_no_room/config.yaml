placement: {home_wait: 1m}
