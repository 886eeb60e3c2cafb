reconciliation: {lost_after: 1m}
