# Not run: neither image has ever been built.
#   docker build --build-arg DEVICE=cuda .   # for NVIDIA GPUs
ARG DEVICE=cpu

FROM node:20-bookworm-slim AS cpu

FROM nvidia/cuda:13.0.1-cudnn-runtime-ubuntu24.04 AS cuda
COPY --from=cpu /usr/local/bin/node /usr/local/bin/

FROM cpu AS build
WORKDIR /app
COPY package.json package-lock.json ./
# Without scripts, ONNX Runtime fetches no CUDA libraries. Its CPU build is in the package.
RUN npm ci --ignore-scripts
ARG DEVICE
RUN if [ "$DEVICE" = cuda ]; then ONNXRUNTIME_NODE_INSTALL=true node node_modules/onnxruntime-node/script/install; fi
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM ${DEVICE}
# Models, the SQLite store and its key file all go under /data.
ENV NODE_ENV=production XDG_CACHE_HOME=/data/cache XDG_STATE_HOME=/data/state XDG_CONFIG_HOME=/data/config
RUN install -d -o 1000 -g 1000 /data
WORKDIR /app
COPY --from=build /app .
USER 1000:1000
VOLUME /data
EXPOSE 8787
# The first start downloads and exports the model.
HEALTHCHECK --interval=10s --timeout=5s --start-period=10m \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8787/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
# This address needs TRIPLINE_API_KEY.
ENTRYPOINT ["node", "dist/cli.js", "serve", "--host", "0.0.0.0"]
