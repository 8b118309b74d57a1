# Two LiteBot processes behind nginx. docs/deployment.md explains it.
name: litebot

x-litebot: &litebot
  build: .
  command: litebot serve --host 0.0.0.0 --server uvicorn
  restart: unless-stopped
  init: true
  stop_grace_period: 60s
  env_file: .env
  environment:
    DATABASE_URL: postgres://litebot:${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env}@postgres/litebot
    REDIS_URL: redis://redis:6379/0
    LITEBOT_PUBLIC_URL: ${LITEBOT_PUBLIC_URL:-http://localhost:3345}
    LITEBOT_TRUSTED_PROXIES: 172.28.45.0/24
    LITEBOT_LOG_FORMAT: json
  volumes:
    - data:/data
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  litebot-1: *litebot
  litebot-2: *litebot

  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: litebot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username litebot
      interval: 2s
      retries: 30

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # It only carries news between processes, so it keeps nothing.
    command: redis-server --save ""

  nginx:
    image: nginx:stable-alpine
    restart: unless-stopped
    ports:
      - 127.0.0.1:3345:80
    volumes:
      - ./deploy/nginx.conf:/etc/nginx/conf.d/default.conf:ro
    # nginx looks the names up once, so it restarts when their containers are replaced.
    depends_on:
      litebot-1: { condition: service_healthy, restart: true }
      litebot-2: { condition: service_healthy, restart: true }

networks:
  default:
    ipam:
      config:
        - subnet: 172.28.45.0/24

volumes:
  data:
  postgres:
