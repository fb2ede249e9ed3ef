# Tengate in production, behind a TLS proxy on this host. See docs/deployment.md.
name: tengate

x-logging: &logging
  driver: json-file
  options: {max-size: 20m, max-file: "5"}

x-tengate: &tengate
  image: tengate:local
  pull_policy: never
  init: true
  restart: unless-stopped
  stop_grace_period: 35s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: *logging
  env_file: .env
  environment:
    TENGATE_URL: ${TENGATE_URL:?set it in .env, such as https://tengate.example.com}
    DATABASE_URL: postgres://tengate:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/tengate
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    TENGATE_DATA_DIR: /data
    TENGATE_ALIVE_FILE: /tmp/alive
    TENGATE_LOG_FORMAT: json
    TENGATE_LOG_LEVEL: ${TENGATE_LOG_LEVEL:-INFO}
    WEB_CONCURRENCY: ${WEB_CONCURRENCY:-4}
  volumes:
    - data:/data
  depends_on:
    migrate: {condition: service_completed_successfully}
  # Workers and the scheduler touch this file while they are in touch with Redis.
  healthcheck:
    test: [CMD-SHELL, "find /tmp/alive -mmin -1 | grep -q ."]
    interval: 30s
    start_period: 1m

services:
  migrate:
    <<: *tengate
    build: .
    command: tengate migrate
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck: {disable: true}

  web:
    <<: *tengate
    command: gunicorn --config python:tengate.serving.gunicorn --bind 0.0.0.0:8000
    # On loopback alone: whoever reaches this port can claim any client address.
    ports:
      - 127.0.0.1:${WEB_PORT:-8000}:8000
    healthcheck:
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8000/healthz"]
      interval: 30s
      start_period: 1m

  # Mail and PDFs.
  worker:
    <<: *tengate
    command: >
      celery --app tengate.celery --quiet --skip-checks worker --queues general --concurrency 2
      --without-gossip --without-mingle --without-heartbeat

  inspector:
    <<: *tengate
    command: >
      celery --app tengate.celery --quiet --skip-checks worker --queues inspection
      --concurrency ${INSPECTION_CONCURRENCY:-2}
      --without-gossip --without-mingle --without-heartbeat

  # Training runs. See docs/guides/training-runs.md for its programs and GPU.
  runner:
    <<: *tengate
    profiles: [runner]
    shm_size: 2g
    command: >
      celery --app tengate.celery --quiet --skip-checks worker --queues probe --concurrency 1
      --without-gossip --without-mingle --without-heartbeat

  # Run one, and no more.
  scheduler:
    <<: *tengate
    command: celery --app tengate.celery --quiet --skip-checks beat

  postgres:
    image: postgres:17
    restart: unless-stopped
    logging: *logging
    shm_size: 256m
    environment:
      POSTGRES_USER: tengate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    # A statement that fails, and the detail of its error, can hold a vendor's link.
    command: postgres -p 5432 -c log_min_error_statement=panic -c log_error_verbosity=terse
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -p, "5432", -U, tengate]
      interval: 5s
      start_period: 1m

  # It saves nothing: jobs are rows in PostgreSQL, and Redis only wakes the workers.
  redis:
    image: redis:7
    restart: unless-stopped
    logging: *logging
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s

volumes:
  data:
  postgres:
