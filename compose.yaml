# Sufler on PostgreSQL. docs/install.md says what goes into .env.
name: sufler

services:
  sufler:
    build: .
    env_file: .env
    environment:
      SUFLER_ADMIN_TOKEN: ${SUFLER_ADMIN_TOKEN:?set it in .env}
      SUFLER_DATABASE_URL: postgres://sufler:${POSTGRES_PASSWORD:?set it in .env}@postgres/sufler
    ports:
      - 127.0.0.1:8787:8787
    volumes:
      - data:/data
      - cache:/cache
      - ./assistants:/data/assistants:ro
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    # Running turns finish first, and one call to a model may be silent for two minutes.
    stop_grace_period: 5m
    ulimits:
      nofile: 65536
    read_only: true
    # An upload of bars waits here while it is imported.
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

  postgres:
    image: pgvector/pgvector:pg17
    environment:
      # This role is a superuser, so Sufler can create the `vector` extension itself.
      POSTGRES_USER: sufler
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      POSTGRES_DB: sufler
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      # Over TCP: while the database is being created, a temporary server answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=sufler]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

volumes:
  cache:
  data:
  postgres:
