name: copylab

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # which rotates its files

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
  init: true # to reap what outlives its SSH session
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
      # Docker would make a missing folder for root.
      - type: bind
        source: ${COPYLAB_HOME:-./home}
        target: /home/copylab
        bind: {create_host_path: false}
      # The folder, since a mounted file goes stale when an editor replaces it.
      - type: bind
        source: ./keys
        target: /etc/copylab
        read_only: true
        bind: {create_host_path: false}
    # It need not be healthy: runs succeed without it, and `copylab runs sync` catches up.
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
      # MLflow refuses a request by any other name, and a page's from any other origin.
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
      # By TCP, since the server that first fills the folder answers on its socket alone.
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
