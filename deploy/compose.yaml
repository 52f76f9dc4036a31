# PostgreSQL, two replicas, and a proxy in front of them at http://localhost:7070. See docs/install.md.
name: docent

x-replica: &replica
  build: ..
  restart: unless-stopped
  stop_grace_period: 20s
  environment:
    DOCENT_DATABASE_URL: postgres://docent:${POSTGRES_PASSWORD:?see docs/install.md}@postgres/docent
    DOCENT_SECRET_KEY: ${DOCENT_SECRET_KEY:?see docs/install.md}
    DOCENT_PUBLIC_URL: ${DOCENT_PUBLIC_URL:-http://localhost:7070}
  depends_on:
    postgres: {condition: service_healthy}

services:
  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: docent
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/install.md}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that initialises the database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, docent]
      interval: 2s
      retries: 30

  first: *replica
  second: *replica

  proxy:
    image: caddy:2
    restart: unless-stopped
    ports: ["127.0.0.1:7070:7070"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro"]
    depends_on:
      first: {condition: service_healthy}
      second: {condition: service_healthy}

volumes:
  postgres:
