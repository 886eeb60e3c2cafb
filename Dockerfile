# Unbuilt: no container engine has run this file. docs/install.md says what has been tested.
FROM debian:12-slim AS build
COPY . /weir
RUN mkdir /package && /weir/scripts/package /package && /weir/scripts/package --agent /package

FROM debian:12-slim AS agent
RUN --mount=from=build,source=/package,target=/package \
    apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates /package/weir-agent_*.deb \
    && rm -rf /var/lib/apt/lists/*
ENTRYPOINT ["weir-agent"]

FROM debian:12-slim
RUN --mount=from=build,source=/package,target=/package \
    apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates /package/weir_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o weir -g weir /var/lib/weir
USER weir
EXPOSE 8080
ENTRYPOINT ["weir"]
CMD ["run", "--config", "/etc/weir/weir.yaml"]
