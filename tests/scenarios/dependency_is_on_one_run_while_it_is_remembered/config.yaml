placement: {remember_ended: 1m}
