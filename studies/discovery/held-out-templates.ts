// Written after the rules, which were scored on them before any fault was fixed. The slots are those of `templates.ts`.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the files hold shell variables

export const HELD_OUT_TEMPLATES: [path: string, text: string][] = [
  [
    '.env.production',
    'SUPABASE_URL=https://‹word›.example.co\nSUPABASE_SERVICE_ROLE=‹token›\nCRON_SECRET=‹key›\nBUILD_ID=‹id›',
  ],
  ['.dev.vars', 'TURNSTILE_SECRET_KEY="‹key›"\nTURNSTILE_SITE_KEY="‹id›"\nACCOUNT_ID="‹sha›"'],
  ['fly.toml', "app = '‹word›'\n[env]\n  ADMIN_PASSWORD = '‹password›'\n  PRIMARY_REGION = 'ams'"],
  [
    'render.yaml',
    'envVars:\n  - key: WEBHOOK_SECRET\n    value: ‹key›\n  - key: SESSION_SECRET\n    generateValue: true',
  ],
  [
    'serverless.yml',
    'provider:\n  environment:\n    SEARCH_ADMIN_KEY: ‹key›\n    DB_PASSWORD: ${ssm:/prod/db‹number›/password}',
  ],
  [
    'alertmanager.yml',
    'global:\n  smtp_auth_password: ‹password›\nreceivers:\n  - pagerduty_configs:\n      - routing_key: ‹key›',
  ],
  [
    'filebeat.yml',
    'output.elasticsearch:\n  username: "beats"\n  password: "‹password›"\n  ssl.ca_trusted_fingerprint: "‹sha›"',
  ],
  [
    'profiles.yml',
    '‹word›:\n  outputs:\n    prod:\n      pass: ‹password›\n    ci:\n      pass: "{{ env_var(\'DBT_PASS\') }}"',
  ],
  [
    'clouds.yaml',
    'clouds:\n  ‹word›:\n    auth:\n      application_credential_id: ‹sha›\n      application_credential_secret: ‹key›',
  ],
  [
    'cloud-init.yaml',
    'users:\n  - name: ops\n    plain_text_passwd: ‹password›\n    lock_passwd: false\nruncmd:\n  - tailscale up --authkey ‹key›',
  ],
  [
    'inventory.ini',
    '[web]\nweb1 ansible_host=10.0.0.7 ansible_user=ops ansible_ssh_pass=‹password›\nweb2 ansible_ssh_private_key_file=~/.ssh/id‹number›',
  ],
  [
    'airflow.cfg',
    '[core]\nfernet_key = ‹key›\nsql_alchemy_conn = mysql://airflow:‹password›@db/airflow\nhide_sensitive_var_conn_fields = True',
  ],
  ['odbc.ini', '[‹word›]\nDriver = PostgreSQL\nUserName = report\nPassword = ‹password›\nPort = 5432'],
  ['userlist.txt', '"app" "‹password›"\n"stats" "‹password›"'],
  [
    'telegraf.conf',
    '[[inputs.mysql]]\n  servers = ["stats:‹password›@tcp(db:3306)/"]\n[[outputs.influxdb_v2]]\n  token = "$INFLUX_TOKEN"',
  ],
  ['Caddyfile', '‹word›.example {\n  tls {\n    dns cloudflare ‹key›\n  }\n  header ETag ‹sha›\n}'],
  [
    'nginx.conf',
    'location /api/ {\n  proxy_pass http://backend‹number›;\n  proxy_set_header Authorization "Basic ‹login›";\n  proxy_cache_key $uri;\n}',
  ],
  [
    'app.service',
    '[Service]\nEnvironment=LICENSE_KEY=‹key›\nLoadCredential=db:/etc/creds/db‹number›\nExecStart=/usr/bin/app --admin-password ‹password›',
  ],
  [
    'crontab',
    '0 3 * * * BORG_PASSPHRASE=‹password› borg create ::daily /srv\n5 3 * * * curl -fsS https://ping.example/‹word›',
  ],
  ['Makefile', 'DEPLOY_TOKEN := ‹key›\nREV := ‹sha›\npush:\n\tcurl -H "Authorization: Bearer $(DEPLOY_TOKEN)" $(URL)'],
  ['Jenkinsfile', "environment {\n  NEXUS_PASS = '‹password›'\n  SIGNING = credentials('‹uuid›')\n}"],
  [
    'launch.json',
    '{"configurations": [{"name": "api", "env": {"LLM": "‹token›", "PGPASSWORD": "‹password›"}, "projectGuid": "‹uuid›"}]}',
  ],
  [
    'service-account.json',
    '{"type": "service_account", "private_key_id": "‹sha›", "client_id": "‹number›", "client_secret": "‹key›"}',
  ],
  [
    'postman.json',
    '{"id": "‹uuid›", "values": [{"key": "baseUrl", "value": "https://a.example"}, {"key": "adminPassword", "value": "‹password›", "enabled": true}]}',
  ],
  [
    'session.har',
    '{"request": {"headers": [{"name": "x-trace-id", "value": "‹id›"}, {"name": "x-api-key", "value": "‹key›"}]}}',
  ],
  [
    'sftp.json',
    '{\n\t"host": "files.example",\n\t"username": "‹word›",\n\t"password": "‹password›",\n\t"passphrase": true\n}',
  ],
  [
    'tokenizer_config.json',
    '{"bos_token": "<s>", "pad_token": "<|reserved_‹number›|>", "use_auth_token": null, "_commit_hash": "‹sha›"}',
  ],
  ['it.yml', 'it:\n  password: Parola segreta\n  reset_password_token: Codice di recupero\n  api_key: Chiave API'],
  ['train.ipynb', '{"id": "‹id›", "source": ["login(\\"‹token›\\")\\n", "run = track.init(id=\\"‹id›\\")"]}'],
  [
    'etl.py',
    'engine = create_engine("mssql+pyodbc://etl:‹password›@sql/‹word›")\nftp = FTP("files.example", "etl", "‹password›")\nsort_key = "‹word›_‹number›"',
  ],
  [
    'conftest.py',
    '@pytest.fixture\ndef user():\n    return User(id="‹uuid›", password="not-so-secret-1", api_key="test-key-‹number›")',
  ],
  [
    'runtime.exs',
    'config :shop, Repo,\n  username: "shop",\n  password: "‹password›"\nconfig :shop, Endpoint, secret_key_base: "‹key›"',
  ],
  [
    'Config.swift',
    'enum Config {\n  static let weatherAPIKey = "‹key›"\n  static let keychainService = "com.example.‹word›"\n  static let appId = "‹id›"\n}',
  ],
  [
    'Api.kt',
    'val request = Request.Builder()\n  .addHeader("X-Access-Token", "‹key›")\n  .addHeader("X-Request-Id", "‹uuid›")\nval tokenStore = TokenStore2()',
  ],
  [
    'analysis.R',
    'con <- dbConnect(Postgres(), user = "‹word›", password = "‹password›")\nSys.setenv(CENSUS_API_KEY = "‹key›")\nkey <- df$col‹number›',
  ],
  [
    'worker.mjs',
    "const ai = new Client({ key: '‹token›' })\nconst mail = { service: 'smtp', auth: { user, pass: '‹password›' } }\nconst cacheKey = '‹sha›'",
  ],
  [
    'schema.graphql',
    'type Mutation {\n  login(password: String!, token: Base64): Session‹number›\n  rotateSecret(secret: SecretInput2): ApiKey\n}',
  ],
  [
    'context.xml',
    '<Resource name="jdbc/‹word›" username="app"\n  password="‹password›" maxTotal="‹number›"/>\n<Realm digest="SHA-256" credentialHandler="Pbkdf2"/>',
  ],
  [
    'tls.yaml',
    'kind: Secret\ndata:\n  ca.fingerprint: ‹sha›\n  keystore-password: ‹encoded›\nmetadata:\n  resourceVersion: "‹number›"',
  ],
  ['deploy.pem', 'Bag Attributes\n    localKeyID: 01 00 00 00\n‹pem›'],
  [
    'inspect.txt',
    '"Id": "‹sha›",\n"Env": [\n  "RABBITMQ_DEFAULT_PASS=‹password›",\n  "GPG_KEYS=‹sha›",\n  "BOT=‹token›"\n]',
  ],
  ['ps.txt', 'UID PID CMD\napp ‹number› cloudflared tunnel run --token ‹key›\napp ‹number› containerd-shim -id ‹sha›'],
  [
    'trace.txt',
    'Traceback (most recent call last):\n  File "db.py", line ‹number›, in open\n    connect(user="app", passwd="‹password›")\nAuthError: bad key ‹token› (request ‹id›)',
  ],
  [
    'plan.txt',
    '  + resource "db_user" "main" {\n      + id       = "‹uuid›"\n      + password = (sensitive value)\n      + kms_key  = "alias/‹word›-‹number›"\n    }',
  ],
  [
    'install.log',
    'Creating the admin user...\nAdmin user: admin\nAdmin password: ‹password›\nInstance id: ‹uuid›\nSetup token expires in ‹number› s',
  ],
  [
    'handover.md',
    '### VPN\n\n| System | Login | Password |\n| --- | --- | --- |\n| router | admin | ‹password› |\n\nThe NAS takes `backup` / `‹password›`. Serial ‹id›.',
  ],
  [
    'ticket.txt',
    'Order ‹id› fails. I tried my key ‹key› and got a 401.\nI changed the password to ‹password› as you asked.',
  ],
  [
    'CHANGELOG.md',
    '- Password hashing: Argon2id by default (‹sha›)\n- token: drop RS256 (#‹number›)\n- New option `--api-key KEY`',
  ],
]
