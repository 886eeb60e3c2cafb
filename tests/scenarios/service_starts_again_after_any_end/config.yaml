placement: {max_backoff: 1m}
