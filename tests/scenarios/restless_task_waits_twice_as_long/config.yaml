channel: {stale_after: 1h}
migration: {cooldown: 20s}
