placement: {policy: least-allocated}
