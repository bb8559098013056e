FROM node:22-bookworm-slim AS build
WORKDIR /src
COPY . .
RUN npm pack --pack-destination /tmp

FROM node:22-bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-15 \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o node -g node -m 700 /data /backups
COPY --from=build /tmp/tierhook-*.tgz /tmp/
RUN npm install --global /tmp/tierhook-*.tgz && npm cache clean --force
USER node
ENV TIERHOOK_DATA_DIR=/data
WORKDIR /data
VOLUME /data
EXPOSE 3000
HEALTHCHECK CMD node -e "fetch('http://127.0.0.1:' + (process.env.PORT || 3000) + '/healthz').then((r) => process.exit(r.ok ? 0 : 1))"
ENTRYPOINT ["tierhook"]
CMD ["serve"]
