# Two replicas that share their budgets through Valkey. Not run: only `docker compose config` has checked this file.
#   export TRIPLINE_API_KEY=$(openssl rand -hex 32) TRIPLINE_STORE_KEY=$(openssl rand -hex 32)   # keep both
#   docker compose up --build
x-replica: &replica
  build: .
  command: ["--store", "redis://valkey:6379"]
  environment:
    TRIPLINE_API_KEY: ${TRIPLINE_API_KEY:?set it to a random key}
    TRIPLINE_STORE_KEY: ${TRIPLINE_STORE_KEY:?set it to a random key}
    TRIPLINE_UPSTREAM_KEY:
  volumes: ["models:/data"]
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]

services:
  tripline-1:
    <<: *replica
    ports: ["127.0.0.1:8787:8787"]
    depends_on:
      valkey: { condition: service_healthy }
  tripline-2:
    <<: *replica
    ports: ["127.0.0.1:8788:8787"]
    # By then the model is in the shared volume.
    depends_on:
      tripline-1: { condition: service_healthy }
  valkey:
    image: valkey/valkey:8-alpine
    command: ["valkey-server", "--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction"]
    volumes: ["state:/data"]
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "valkey-cli", "ping"]
      interval: 5s

volumes:
  models:
  state:
