# critroom and its Postgres. There is no default password, so make one first:
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
#   docker compose up --detach --wait
#   docker compose exec critroom critroom account link     # prints the link that signs you in
#
# To let other devices in, add these to .env, with this machine's address:
#
#   CRITROOM_PUBLISH=0.0.0.0:7420
#   CRITROOM_PUBLIC_URL=http://192.168.1.20:7420
name: critroom

services:
  critroom:
    build: .
    ports:
      - "${CRITROOM_PUBLISH:-127.0.0.1:7420}:7420"
    environment:
      CRITROOM_DATABASE_URL: postgres://critroom@postgres/critroom
      # Apart from the URL, so that it may hold any character.
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?put a password in .env, as the top of docker-compose.yml shows}
      CRITROOM_PUBLIC_URL: ${CRITROOM_PUBLIC_URL:-http://localhost:7420}
      CRITROOM_SIGNUP: ${CRITROOM_SIGNUP:-closed}
      CRITROOM_TRUST_PROXY: ${CRITROOM_TRUST_PROXY:-false}
    depends_on:
      postgres:
        condition: service_healthy
    # The health check is the image's own, on /readyz.
    restart: unless-stopped
    stop_grace_period: 20s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:18
    # Statements and the details of errors can quote members' text.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: critroom
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, since the image first runs a server on the socket alone while it sets itself up.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, critroom]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
