# Weir and one Kafka broker, for trying it out. Unbuilt: no container engine has run this file.
#
#   export WEIR_TOKEN=$(openssl rand -hex 32)
#   docker compose up --build
#
# The dashboard is then at http://127.0.0.1:8080, and Kafka at 127.0.0.1:9092.
services:
  kafka:
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  weir:
    build: .
    depends_on: [kafka] # Weir waits until it answers.
    restart: on-failure
    ports: ["127.0.0.1:8080:8080"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    configs: [{source: weir, target: /etc/weir/weir.yaml}]
    secrets: [weir_token]

configs:
  weir:
    content: |
      kafka: {brokers: "kafka:19092", format: json}
      http:
        listen: 0.0.0.0:8080
        advertise: http://127.0.0.1:8080
        tokens: [{name: admin, role: admin, secret_file: /run/secrets/weir_token}]

secrets:
  weir_token: {environment: WEIR_TOKEN}

volumes:
  kafka:
