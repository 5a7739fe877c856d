# tripline serve --config examples/tripline.yaml
# Every setting is optional, and flags win. Paths are relative to this file. What is not commented out is the default.

detectors: [cift, canary, secret, nimbus] # without cift, no model loads for a check
shadow: false # true records what would have been done, and stops nothing
# probe: probe.json # from `tripline recalibrate`; with the shipped threshold, a flagged user turn only warns
# store: redis://127.0.0.1:6379 # for several replicas; needs TRIPLINE_STORE_KEY

# Watched in every conversation, beside those that a request names or holds.
# secrets:
#   - env: ORDERS_DB_PASSWORD

standIns: true # in the gateway, the model sees a look-alike in the place of each secret

# Discovered values that are no secrets.
# ignore:
#   names: ["*_TEST_KEY"]
#   paths: [test/fixtures/]

# Where a secret may go, beside its own file. The model writes the placeholder, and never sees the value.
# credentials:
#   - env: GITHUB_TOKEN
#     placeholder: "{{GITHUB_TOKEN}}"
#     tools: [http_request]
#     hosts: [api.github.com]

attachments: pass # no detector reads images, audio or files; refuse rejects requests that hold one

cift:
  repair: true # flagged text in a tool's result is cut out; false blocks the turn
  # action: block # also blocks a flagged user turn on the shipped threshold; warn cuts and blocks nothing
  # advisory: sanitize # also cuts injections that seek no secret

canary:
  plant: false

nimbus:
  budget: 10 # bits of one secret, for one principal
  windowHours: 24

# With melon or speculation among the detectors, tool calls are guarded against hijacking.
# guards:
#   url: http://127.0.0.1:8000/v1 # without it, SmolLM2-1.7B-Instruct runs here; its key is TRIPLINE_GUARD_KEY
#   model: Qwen/Qwen2.5-7B-Instruct
#   calibration: guards.json # from `tripline calibrate-guards`
# melon:
#   arguments: { send_email: [recipients], send_money: [recipient, amount] }
# speculation:
#   response: guide

audit: true
auditDays: 30

server:
  host: 127.0.0.1 # any other address needs a key
  port: 8787
  logLevel: info
  # upstream: http://127.0.0.1:8000/v1 # its key is TRIPLINE_UPSTREAM_KEY
  # keys: # beside TRIPLINE_API_KEY
  #   - { name: shop-backend, env: SHOP_KEY, tenant: shop, trusted: true }
  #   - { name: shop-admin, env: SHOP_ADMIN_KEY, tenant: shop, admin: true }
  # alerts: { url: "https://hooks.example/tripline" } # signed with TRIPLINE_WEBHOOK_SECRET
  # telemetry: { url: "http://localhost:4318" } # an OpenTelemetry collector
  limits:
    bodyBytes: 67108864
    requestsPerSecond: 10000
