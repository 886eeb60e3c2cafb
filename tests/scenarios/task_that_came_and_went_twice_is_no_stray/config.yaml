reconciliation: {grace: 10s, suspect_after: 30s, lost_after: 60s}
migration: {interval: 1s, cooldown: 0s}
