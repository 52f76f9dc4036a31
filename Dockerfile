FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates curl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --uid 10001 docent \
 && install --directory --owner docent --mode 700 /data
COPY --from=build /source/target/release/docent /usr/local/bin/
USER docent
ENV DOCENT_DATA=/data DOCENT_LISTEN=0.0.0.0:7070 DOCENT_LOG_FORMAT=json
VOLUME /data
EXPOSE 7070
HEALTHCHECK --interval=5s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:7070/healthz"]
ENTRYPOINT ["docent"]
CMD ["serve"]
