# Not run: this image has never been built.
FROM node:20-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
# Without scripts, ONNX Runtime fetches no CUDA libraries. Its CPU build is in the package.
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:20-bookworm-slim
# Models, the SQLite store and its key file all go under /data.
ENV NODE_ENV=production XDG_CACHE_HOME=/data/cache XDG_STATE_HOME=/data/state XDG_CONFIG_HOME=/data/config
RUN install -d -o node -g node /data
WORKDIR /app
COPY --from=build /app .
USER node
VOLUME /data
EXPOSE 8787
# The first start downloads and exports the model.
HEALTHCHECK --interval=10s --timeout=5s --start-period=10m \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8787/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
# This address needs TRIPLINE_API_KEY.
ENTRYPOINT ["node", "dist/cli.js", "serve", "--host", "0.0.0.0"]
