channel: {prediction: false}
