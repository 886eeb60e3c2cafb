placement: {remember_ended: 10m}
