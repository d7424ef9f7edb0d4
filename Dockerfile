FROM rust:1.95-slim-bookworm AS build
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3 \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --release --locked --package sufler \
    && install -D target/release/sufler /out/bin/sufler \
    && install -D -m 644 -t /out/share/doc/sufler LICENSE-APACHE LICENSE-MIT THIRD-PARTY.md \
    && python3 scripts/notices.py > /out/share/doc/sufler/NOTICES.txt

FROM debian:bookworm-slim
# Sufler takes root certificates and time zones from the system. curl is for the health check, and the rest read scans.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl poppler-utils tesseract-ocr tesseract-ocr-rus tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 sufler \
    && useradd --uid 10001 --gid 10001 --home-dir /data --no-create-home --shell /usr/sbin/nologin sufler \
    && install -d -o sufler -g sufler -m 700 /data /cache
COPY --from=build /out/ /usr/local/
ENV SUFLER_DATA=/data XDG_CACHE_HOME=/cache
USER 10001:10001
WORKDIR /data
VOLUME ["/data", "/cache"]
EXPOSE 8787
# /readyz is 503 until the embedding model is fetched and the vectors are made.
HEALTHCHECK --start-period=15m --timeout=5s \
    CMD ["curl", "--fail", "--silent", "--show-error", "--noproxy", "*", "http://127.0.0.1:8787/readyz"]
ENTRYPOINT ["sufler"]
CMD ["serve", "--listen", "0.0.0.0:8787"]
