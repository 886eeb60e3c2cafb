channel: {isolation_loss: 0.1, overhead: 0.2}
