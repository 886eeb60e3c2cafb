placement: {max_holds: 1}
