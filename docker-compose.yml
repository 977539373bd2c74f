# One desk with its Postgres. It needs parley.yaml and .env beside it: see docs/deploying.md.
name: parley

services:
  parley:
    build: .
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}
    env_file: .env
    environment:
      DATABASE_URL: postgres://parley@postgres:5432/parley?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - type: bind
        source: ./parley.yaml
        target: /etc/parley/parley.yaml
        read_only: true
        bind: {create_host_path: false}
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, /usr/bin/parley, health]
      interval: 15s
      timeout: 5s
      start_period: 60s
    stop_grace_period: 40s # draining takes up to about 25 s
    mem_limit: 1536m # two attachment parsers of up to 512 MB each, and the desk
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: parley
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256m
    healthcheck:
      # Over TCP, which the image's first, temporary server does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=parley]
      interval: 5s
      timeout: 5s
      start_period: 60s

volumes:
  postgres:
