# tracebridge on PostgreSQL and Valkey. Its settings are in the file .env beside this one: see docs/deploy.md.
name: tracebridge

x-tracebridge: &tracebridge
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  env_file: .env
  environment:
    TRACEBRIDGE_DATABASE_URL: postgresql://tracebridge@postgres/tracebridge
    # Not in the URL, where it would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    TRACEBRIDGE_REDIS_URL: redis://valkey
  # Shared, so that the workers find the credentials that the set-up page writes.
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    valkey:
      condition: service_started
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *tracebridge
    command: [web, --host, 0.0.0.0]
    # For a reverse proxy on this machine.
    ports:
      - 127.0.0.1:8000:8000

  live:
    <<: *tracebridge
    command: [worker, --queue, live]
    healthcheck:
      disable: true

  bulk:
    <<: *tracebridge
    command: [worker, --queue, bulk]
    healthcheck:
      disable: true

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: tracebridge
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it initialises, PostgreSQL listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tracebridge]
      interval: 2s
      retries: 30

  # It holds nothing that the database does not, so it saves nothing.
  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --save, ""]

volumes:
  data:
  postgres:
