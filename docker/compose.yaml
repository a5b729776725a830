name: copylab

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # this driver rotates its log files

x-copylab: &copylab
  <<: *service
  platform: linux/amd64
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      USER_ID: ${COPYLAB_UID:-1000}
      GROUP_ID: ${COPYLAB_GID:-1000}
      EXTRAS: ${COPYLAB_EXTRAS:-download}
  init: true # reaps processes that outlive their SSH session
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  lab:
    <<: *copylab
    command: [/opt/copylab/serve-ssh]
    environment:
      MLFLOW_TRACKING_URI: http://mlflow:5000
      SSH_HOST: 0.0.0.0 # inside the container; `ports` decides who reaches it
      SSH_PORT: 2222
      SSH_KEYS: /etc/copylab/authorized_keys
    ports:
      - ${COPYLAB_SSH_ADDRESS:-127.0.0.1}:${COPYLAB_SSH_PORT:-2222}:2222
    volumes:
      # Do not let Docker create a missing folder, because root would own it.
      - type: bind
        source: ${COPYLAB_HOME:-./home}
        target: /home/copylab
        bind: {create_host_path: false}
      # Mount the folder, because a mounted file goes stale when an editor replaces it.
      - type: bind
        source: ./keys
        target: /etc/copylab
        read_only: true
        bind: {create_host_path: false}
    # MLflow need not be healthy: runs succeed without it, and `copylab runs sync` sends them later.
    depends_on: [mlflow]
    healthcheck:
      test: [CMD-SHELL, 'ssh-keyscan -t ed25519 -p "$$SSH_PORT" 127.0.0.1 | grep -q ed25519']
      interval: 30s
      timeout: 10s

  mlflow:
    <<: *copylab
    command: [/opt/copylab/serve-mlflow]
    environment:
      PGHOST: postgres
      PGUSER: mlflow
      PGDATABASE: mlflow
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in docker/.env, as there is no default}
      MLFLOW_HOST: 0.0.0.0
      MLFLOW_PORT: 5000
      MLFLOW_ARTIFACTS_DESTINATION: /var/lib/mlflow
      # MLflow refuses requests for any other host name, and from web pages of any other origin.
      MLFLOW_SERVER_ALLOWED_HOSTS: mlflow:5000,localhost:*,127.0.0.1:*,${COPYLAB_MLFLOW_NAME:-localhost}:*
      MLFLOW_SERVER_CORS_ALLOWED_ORIGINS: http://${COPYLAB_MLFLOW_NAME:-localhost}:${COPYLAB_MLFLOW_PORT:-5000}
    ports:
      - ${COPYLAB_MLFLOW_ADDRESS:-127.0.0.1}:${COPYLAB_MLFLOW_PORT:-5000}:5000
    volumes:
      - artifacts:/var/lib/mlflow
    networks: [default, database]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test:
        - CMD-SHELL
        - >-
          python -c "import sys, urllib.request; urllib.request.build_opener(
          urllib.request.ProxyHandler({})).open(sys.argv[1])" "http://127.0.0.1:$$MLFLOW_PORT/health"
      interval: 15s
      timeout: 10s
      start_period: 2m

  postgres:
    <<: *service
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: mlflow
      POSTGRES_DB: mlflow
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    networks: [database]
    healthcheck:
      # Check over TCP: the temporary server that creates the database listens only on a socket.
      test: [CMD-SHELL, pg_isready --host 127.0.0.1 --username mlflow]
      interval: 5s
      timeout: 5s
      start_period: 1m

networks:
  database:
    internal: true

volumes:
  artifacts:
  database:
