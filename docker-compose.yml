# Settings and keys come from a file .env beside this one. See docs/operations.md.
name: bayesrec

x-password: &password ${POSTGRES_PASSWORD:?put one in .env, such as the output of openssl rand -hex 24}

x-bayesrec: &bayesrec
  build: .
  env_file:
    - path: .env
      required: false
  volumes:
    - data:/data
  depends_on:
    database:
      condition: service_healthy
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-environment: &environment
  BAYESREC_DATA_DIR: /data
  BAYESREC_DATABASE_URL: postgresql://bayesrec@database/bayesrec
  PGPASSWORD: *password

services:
  database:
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: bayesrec
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it is setting itself up, the server answers only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bayesrec]
      interval: 5s
      retries: 24
    restart: unless-stopped

  api:
    <<: *bayesrec
    command: [serve, --host, 0.0.0.0, --workers, "${API_WORKERS:-2}"]
    environment:
      <<: *environment
      BAYESREC_TRAINER: "false"
    ports:
      - "${API_ADDRESS:-127.0.0.1:8000}:8000"

  trainer:
    <<: *bayesrec
    command: [trainer]
    environment: *environment
    healthcheck:
      disable: true

volumes:
  data:
  database:
