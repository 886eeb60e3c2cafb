# The settings of weir.service. `weir check-config /etc/weir/weir.yaml` checks them, and
# /usr/share/weir/config/defaults.yaml has every one. Changes to pools and policy apply as the file
# is saved; the others take `systemctl restart weir`.

kafka:
  brokers: 127.0.0.1:9092
  format: protobuf # Or json.

# To run with no Kafka:
# standalone: {directory: /var/lib/weir}

http:
  listen: 127.0.0.1:8080 # Any other than a loopback address needs tokens.
  # tls_certificate: weir.crt
  # tls_key: weir.key
  # tokens:
  #   - {name: ops, role: admin, secret_file: ops.token} # openssl rand -hex 32
  #   - {name: prometheus, role: read, secret_file: prometheus.token}
  #   - {name: ml, role: team, pool: /ml, secret_file: ml.token}

# pools:
#   - {path: /ml, reservation: {gpu: 8}, limit: {gpu: 16}}
