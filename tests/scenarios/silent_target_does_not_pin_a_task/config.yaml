channel: {stale_after: 1h}
