# A production cluster, reached over TLS with a SASL login. This file holds a password: make it
# readable by Weir's user alone.
kafka:
  brokers: [kafka-1.example.com:9093, kafka-2.example.com:9093, kafka-3.example.com:9093]
  prefix: weir-east
  partitions: 6
  replication: 3
  # These go to librdkafka as they are. Weir never prints their values.
  properties:
    security.protocol: sasl_ssl
    # SCRAM-SHA-512 against Kafka 4 needs librdkafka 2.6.1 or later.
    sasl.mechanism: PLAIN
    sasl.username: weir
    sasl.password: 'replace me' # In single quotes, #, ! and \ are ordinary characters.
    # For a private authority; otherwise the system's certificates are used.
    # ssl.ca.location: /etc/weir/ca.pem
    # For a client certificate:
    # ssl.certificate.location: /etc/weir/client.pem
    # ssl.key.location: /etc/weir/client.key

engine:
  threads: 4
