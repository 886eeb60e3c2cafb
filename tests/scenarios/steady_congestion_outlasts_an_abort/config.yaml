migration: {cooldown: 10s}
