# Adds PostgreSQL and a second server to compose.yaml. Both servers work on jobs, and the first also gets the webhooks.
x-on-postgres: &on-postgres
  DATABASE_URL: postgres://planfirst:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD to letters and digits}@postgres/planfirst

services:
  planfirst:
    environment: *on-postgres
    depends_on:
      postgres:
        condition: service_healthy

  worker:
    extends:
      file: compose.yaml
      service: planfirst
    environment: *on-postgres
    ports: !reset []
    # It reads the first server's .env, and has clones and workspaces of its own.
    working_dir: /settings
    volumes:
      - data:/settings:ro
      - worker-data:/data
    depends_on:
      planfirst:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: planfirst
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that first fills the database listens on a socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=planfirst]
      interval: 5s
      start_period: 1m

volumes:
  worker-data:
  postgres-data:
