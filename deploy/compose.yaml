# The whole pipeline, set up by the .env beside this file. See docs/deploy.md.
#
#   docker compose up                     your account, at http://localhost:8080
#   docker compose up sandbox-dashboard   a made-up studio, at http://localhost:8081
name: admob

x-pipeline: &pipeline
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-postgres: &postgres
  image: postgres:17
  restart: unless-stopped
  shm_size: 256mb
  environment:
    POSTGRES_USER: admob
    POSTGRES_DB: admob
    POSTGRES_PASSWORD: &password ${ADMOB_POSTGRES_PASSWORD:?Copy .env.example to .env, and choose a password in it.}
  healthcheck:
    # Over TCP, since the server that sets up a new volume listens only on its socket, and then stops.
    test: [CMD, pg_isready, --host=127.0.0.1, --username=admob]
    interval: 5s
    retries: 24

x-sync-environment: &sync-environment
  # Apart from the URL, so that it can hold any character.
  PGPASSWORD: *password
  ADMOB_DBT_CACHE: /tmp/dbt

x-sync-health: &sync-health
  test: [CMD, admob, status]
  interval: 5m
  timeout: 2m
  retries: 1
  # `admob status` fails until the first sync has ended.
  start_period: 2h
  # Or Docker would check every 5 seconds until then.
  start_interval: 5m

x-dashboard: &dashboard
  <<: *pipeline
  entrypoint: [python, /opt/serve_dashboard.py]
  command: [/data/dashboard.html]
  environment:
    # All of the container's addresses. Only the host's loopback address is forwarded to them.
    LISTEN: 0.0.0.0:8080

services:
  postgres:
    <<: *postgres
    ports: ["127.0.0.1:${POSTGRES_PORT:-15432}:5432"]
    volumes: ["warehouse:/var/lib/postgresql/data"]

  sync:
    <<: *pipeline
    command: [sync, --watch, --dashboard, /data/dashboard.html]
    env_file: [{path: .env, required: false}]
    environment:
      <<: *sync-environment
      ADMOB_DESTINATION: postgresql://admob@postgres/admob
    volumes: ["page:/data"]
    healthcheck: *sync-health
    depends_on: {postgres: {condition: service_healthy}}

  dashboard:
    <<: *dashboard
    ports: ["127.0.0.1:${DASHBOARD_PORT:-8080}:8080"]
    volumes: ["page:/data:ro"]
    depends_on: [sync]

  # The sandbox has a database and a page of its own, and never sees your login or your webhook.
  sandbox-postgres:
    <<: *postgres
    profiles: [sandbox]
    volumes: ["sandbox-warehouse:/var/lib/postgresql/data"]

  sandbox-api:
    <<: *pipeline
    profiles: [sandbox]
    command: [sandbox, --config, /data/sandbox.json, --port, "8800"]
    volumes: ["sandbox-files:/data"]
    healthcheck:
      test: [CMD, test, -f, /data/sandbox.json]
      interval: 5s
      retries: 24

  sandbox-sync:
    <<: *pipeline
    profiles: [sandbox]
    command: [sync, --watch, --dashboard, /data/dashboard.html, --config, /data/sandbox.json]
    # The connector talks only to Google or to its own loopback address, so it shares the sandbox's.
    network_mode: service:sandbox-api
    environment:
      <<: *sync-environment
      ADMOB_DESTINATION: postgresql://admob@sandbox-postgres/admob
    volumes: ["sandbox-files:/data"]
    healthcheck: *sync-health
    depends_on:
      sandbox-postgres: {condition: service_healthy}
      sandbox-api: {condition: service_healthy}

  sandbox-dashboard:
    <<: *dashboard
    profiles: [sandbox]
    ports: ["127.0.0.1:${SANDBOX_DASHBOARD_PORT:-8081}:8080"]
    volumes: ["sandbox-files:/data:ro"]
    depends_on: [sandbox-sync]

volumes:
  warehouse:
  page:
  sandbox-warehouse:
  sandbox-files:
