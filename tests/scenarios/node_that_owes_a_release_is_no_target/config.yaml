migration: {cooldown: 5s}
