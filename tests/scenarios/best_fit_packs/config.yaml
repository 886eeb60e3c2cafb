placement: {policy: best-fit}
