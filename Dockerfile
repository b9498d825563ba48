FROM rust:1.95-slim-bookworm AS build
WORKDIR /src
COPY . .
# The image uses a Postgres beside it, so it leaves out the code that fetches one.
RUN cargo build --release --locked --package critroom --no-default-features

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/critroom --no-create-home critroom \
    && install --directory --owner critroom --group critroom --mode 0700 /var/lib/critroom
COPY --from=build /src/target/release/critroom /usr/local/bin/critroom
USER 10001
ENV CRITROOM_LISTEN=0.0.0.0:7420 CRITROOM_DATA_DIR=/var/lib/critroom
EXPOSE 7420
# Bash can speak HTTP, which spares the image a client.
HEALTHCHECK --interval=10s --timeout=8s --start-period=30s \
    CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/${CRITROOM_LISTEN##*:} && printf 'GET /readyz HTTP/1.0\\r\\n\\r\\n' >&3 && head -n 1 <&3 | grep -q ' 200 '"]
ENTRYPOINT ["critroom"]
CMD ["serve"]
