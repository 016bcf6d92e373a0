# Any Debian image with Node 24 and a user "node" will do.
ARG BASE=node:24-bookworm-slim
# It installs the toolchains that repositories ask for.
ARG MICROMAMBA=mambaorg/micromamba:2

FROM ${MICROMAMBA} AS micromamba

FROM ${BASE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json app.yml ./
COPY src src
# Types, source maps and builds for musl are never loaded.
RUN npm run build \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && find dist node_modules -type f \( -name '*.ts' -o -name '*.[cm]ts' -o -name '*.map' \) -delete \
  && rm -rf src tsconfig.json package-lock.json node_modules/@libsql/*-musl \
  && chmod +x dist/cli/main.js

FROM ${BASE}
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git \
  && rm -rf /var/lib/apt/lists/* /var/cache/apt/* \
  && install -d -o node -g node -m 700 /data \
  && ln -s /app/dist/cli/main.js /usr/local/bin/planfirst
COPY --from=micromamba /bin/micromamba /usr/local/bin/micromamba
COPY --from=build /app /app

USER node
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 PLANFIRST_DATA_DIR=/data
# Setup writes .env into the working directory, so that is the volume too.
WORKDIR /data
VOLUME /data
EXPOSE 3000
# The first start is healthy only once a person has finished setup.
HEALTHCHECK --interval=15s --start-period=30m \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
CMD ["planfirst", "serve"]
