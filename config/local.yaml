# One broker on this machine, with JSON on the topics so that kcat can write and read them.
kafka:
  brokers: 127.0.0.1:9092
  format: json
