# A study with `workers: true`. docs/workers.md says how to use it.
name: anes

x-anes: &anes
  build: .
  init: true
  restart: unless-stopped
  environment:
    ANES_POSTGRES_URL: postgresql+psycopg2://anes:${POSTGRES_PASSWORD:?}@postgres/anes
    ANES_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis
    HF_TOKEN:
  volumes:
    - ${STUDY:?set STUDY to the path of the study}:/study
    - models:/models
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-worker: &worker
  <<: *anes
  command: [worker, /study]

services:
  # Dagster's webserver and its daemon.
  ui:
    <<: *anes
    command: [ui, /study, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:3000:3000

  worker-0:
    <<: *worker
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, device_ids: ["0"], capabilities: [gpu]}

  worker-1:
    <<: *worker
    profiles: [second-gpu]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, device_ids: ["1"], capabilities: [gpu]}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: anes
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, anes]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  models:
  postgres:
  redis:
