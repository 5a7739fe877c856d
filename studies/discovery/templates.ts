// Model-written and model-labelled files, by the tool that would write them. ‹password›, ‹key›, ‹token›, ‹login›,
// ‹encoded› and ‹pem› are secrets. The other slots, and all the text, are harmless.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the files hold shell variables

export const TEMPLATES: [path: string, text: string][] = [
  [
    '.env',
    'APP_NAME=‹word›\nAPP_KEY=base64:‹key›\nDB_USERNAME=‹word›\nDB_PASSWORD=‹password›\nMAIL_PASSWORD=null\nCOMMIT=‹sha›',
  ],
  [
    '.env.local',
    'NEXTAUTH_URL=http://localhost:3000\nNEXTAUTH_SECRET="‹key›"\nNEXT_PUBLIC_ANALYTICS_KEY=‹id›\nPROVIDER=‹token›',
  ],
  [
    '.env.example',
    'API_KEY=\nDATABASE_URL=postgres://user:password@localhost/db\nSESSION_SECRET=generate-with-openssl-rand-32\nTOKEN_TTL=‹number›',
  ],
  [
    '.envrc',
    "use flake\nexport TF_VAR_admin_password='‹password›'\nexport CI_TOKEN=‹token›\nexport AWS_PROFILE=‹word›",
  ],
  [
    'compose.yaml',
    'services:\n  db:\n    image: mariadb@sha256:‹sha›\n    environment:\n      - MARIADB_ROOT_PASSWORD=‹password›\n      - MARIADB_PASSWORD_FILE=/run/secrets/db',
  ],
  [
    'compose.yaml',
    'services:\n  cache:\n    command: redis-server --requirepass ‹password›\n  db:\n    environment:\n      POSTGRES_PASSWORD: postgres',
  ],
  [
    'values.yaml',
    'auth:\n  existingSecret: ‹word›-auth-v2\n  adminPassword: "‹password›"\n  secretKeys:\n    adminPasswordKey: admin-password\nimage:\n  tag: ‹sha›',
  ],
  [
    'secret.yaml',
    'apiVersion: v1\nkind: Secret\nmetadata:\n  uid: ‹uuid›\ndata:\n  username: YWRtaW4=\n  db-password: ‹encoded›',
  ],
  ['secret.yaml', 'kind: Secret\nstringData:\n  webhook-secret: ‹key›\n  upstream: ‹token›\ntype: Opaque'],
  [
    'deployment.yaml',
    'env:\n  - name: BROKER_PASSWORD\n    value: "‹password›"\n  - name: API_TOKEN\n    valueFrom:\n      secretKeyRef: {name: api-‹number›, key: token}',
  ],
  [
    'workflow.yml',
    'steps:\n  - uses: actions/cache@‹sha›\n    with:\n      key: deps-‹sha›\n      token: ${{ secrets.GITHUB_TOKEN }}',
  ],
  [
    '.gitlab-ci.yml',
    'variables:\n  SONAR_TOKEN: "‹key›"\nscript:\n  - docker login -u ci -p ‹password› registry.example.com\n  - echo $CI_JOB_TOKEN',
  ],
  [
    'playbook.yml',
    '- hosts: db\n  vars:\n    ansible_become_pass: ‹password›\n    repl_password: "{{ vault_repl_password }}"\n    update_password: on_create',
  ],
  [
    'prometheus.yml',
    'scrape_configs:\n  - job_name: ‹word›\n    basic_auth:\n      username: metrics\n      password: ‹password›\n    bearer_token_file: /var/run/token',
  ],
  [
    'database.yml',
    "production:\n  adapter: postgresql\n  password: ‹password›\ntest:\n  password: <%= ENV['DB_PASSWORD'] %>",
  ],
  [
    'application.properties',
    'spring.mail.password=‹password›\njwt.secret=‹key›\njwt.expiration=86400000\nserver.ssl.key-alias=‹word›',
  ],
  [
    'gradle.properties',
    'signing.keyId=24875D73\nsigning.password=‹password›\nossrhUsername=‹word›\nossrhPassword=‹password›',
  ],
  [
    'appsettings.json',
    '{\n  "ConnectionStrings": {"Main": "Server=db;Database=‹word›;User ID=sa;Password=‹password›;"},\n  "AzureAd": {"TenantId": "‹uuid›", "ClientSecret": "‹key›"}\n}',
  ],
  ['config.json', '{"auths": {"registry.example.com": {"auth": "‹login›"}}, "credsStore": "desktop"}'],
  [
    'mcp.json',
    '{"mcpServers": {"‹word›": {"command": "npx", "args": ["server", "--api-key", "‹key›"], "env": {"ACCESS": "‹token›"}}}}',
  ],
  [
    'response.json',
    '{"access_token": "‹key›", "token_type": "Bearer", "expires_in": 3600, "refresh_token": "‹key›", "session_state": "‹uuid›"}',
  ],
  [
    'page.json',
    '{"items": [{"id": "‹id›", "key": "‹word›-‹number›", "etag": "‹sha›"}], "nextPageToken": "‹id›", "clientToken": "‹uuid›"}',
  ],
  [
    'package-lock.json',
    '"node_modules/@octokit/auth-token": {\n  "version": "5.1.‹number›",\n  "integrity": "sha512-‹blob›"\n}',
  ],
  [
    'de.json',
    '{"password": "Kennwort", "passwordHint": "Mindestens 8 Zeichen", "apiKey": "API-Schlüssel", "secret": "Geheimnis", "token": "Zugangstoken"}',
  ],
  [
    'terraform.tfstate',
    '{"attributes": {"id": "db-‹id›", "kms_key_id": "‹uuid›", "master_password": "‹password›", "storage_encrypted": true}}',
  ],
  [
    'main.tf',
    'provider "datadog" {\n  api_key = "‹key›"\n  app_key = var.datadog_app_key\n}\nresource "random_password" "db1" {\n  length = 24\n}',
  ],
  [
    'prod.tfvars',
    'region      = "eu-west-1"\ndb_password = "‹password›"\nkey_name    = "‹word›-2024"\ndeploy      = "‹token›"',
  ],
  [
    'settings.py',
    "SECRET_KEY = '‹key›'\nDATABASES = {'default': {'USER': '‹word›', 'PASSWORD': '‹password›'}}\nPASSWORD_HASHERS = ['django.contrib.auth.hashers.Argon2PasswordHasher']",
  ],
  [
    'client.py',
    'client = Client("‹token›")\nsmtp.login("‹word›@example.com", "‹password›")\ntoken = response.json()["access_token"]',
  ],
  [
    'test_auth.py',
    'def test_login(client):\n    user = make_user(password="testpass123")\n    token = "fake-token-‹number›"\n    assert user.password_hash != "‹sha›"',
  ],
  [
    'views.py',
    "password = form.cleaned_data['password1']\nsecret = base64.b32encode(seed)\napi_key = request.headers.get('X-Api-Key')\ncache_key = 'user_‹id›'",
  ],
  [
    'db.js',
    "const pool = mysql.createPool({\n  host: 'db',\n  user: '‹word›',\n  password: '‹password›',\n})\nconst apiKey = process.env.API_KEY",
  ],
  [
    'api.ts',
    "const res = await fetch(url, { headers: { Authorization: 'Bearer ‹key›', 'Idempotency-Key': '‹uuid›' } })",
  ],
  [
    'auth.ts',
    'interface Options { secret: Uint8Array; privateKey: Pkcs8Pem }\nconst token = await signJwt2(payload)\nconst publicKey = "‹blob›"',
  ],
  [
    'list.tsx',
    '<Row key="‹id›" />\n<input type="password" name="password2" autoComplete="new-password" />\n<Captcha sitekey="‹id›" />',
  ],
  [
    'main.go',
    'const signingKey = "‹key›"\n\nfunc main() {\n\tdb, _ := sql.Open("mysql", "app:‹password›@tcp(db:3306)/‹word›")\n\ttoken := os.Getenv("TOKEN")\n}',
  ],
  [
    'Db.java',
    'private static final String PASSWORD = "‹password›";\nprivate static final String PASSWORD_PARAM = "j_password";\nstatic final long serialVersionUID = ‹number›L;',
  ],
  [
    'Mailer.cs',
    'client.Credentials = new NetworkCredential("‹word›", "‹password›");\nvar token = cancellationTokenSource1.Token;',
  ],
  ['config.php', "<?php\n$db_pass = '‹password›';\ndefine('AUTH_KEY', '‹key›');\n$password = $_POST['password'];"],
  ['deploy.rb', "set :rollbar_token, '‹key›'\nset :revision, '‹sha›'\nconfig.password_length = 8..128"],
  [
    'lib.rs',
    'const API_TOKEN: &str = "‹key›";\nlet secret = StaticSecret::random_from_rng(OsRng);\nlet key = hex!("000102030405060708090a0b0c0d0e0f");',
  ],
  ['wifi.ino', 'const char* ssid = "‹word›";\nconst char* password = "‹password›";\nconst int ledPin = 13;'],
  [
    'settings.xml',
    '<server>\n  <id>‹word›</id>\n  <username>ci</username>\n  <password>‹password›</password>\n</server>\n<password>${env.REPO_PASSWORD}</password>',
  ],
  [
    'web.config',
    '<add key="Smtp:Password" value="‹password›" />\n<assemblyIdentity name="Json" publicKeyToken="30ad4fe6b2a6aeed" />',
  ],
  [
    'AndroidManifest.xml',
    '<meta-data android:name="com.example.sdk.API_KEY" android:value="‹key›" />\n<string name="prompt_password">Password</string>',
  ],
  [
    'grafana.ini',
    '[security]\nadmin_user = admin\nadmin_password = ‹password›\nsecret_key = ‹key›\n;password_hint = password',
  ],
  ['rclone.conf', '[‹word›]\ntype = s3\nsecret_access_key = ‹key›\nendpoint = https://s3.example.com'],
  ['config.toml', '[influx]\ntoken = "‹key›"\norg = "‹word›"\n[tool.poetry]\ncontent-hash = "‹sha›"'],
  ['.netrc', 'machine api.example.com\nlogin ‹word›\npassword ‹key›'],
  ['.pgpass', 'localhost:5432:*:‹word›:‹password›'],
  [
    '.npmrc',
    '@‹word›:registry=https://npm.example.com/\n//npm.example.com/:_authToken=‹key›\n//other.example.com/:_authToken=${NPM_TOKEN}',
  ],
  ['pip.conf', '[global]\nindex-url = https://‹word›:‹password›@pypi.example.com/simple'],
  ['msmtprc', 'account ‹word›\nauth on\nuser ‹word›@example.com\npassword ‹password›\ntls_fingerprint ‹sha›'],
  ['haproxy.cfg', 'listen stats\n  stats auth admin:‹password›\n  stats uri /stats'],
  ['Dockerfile', 'FROM node@sha256:‹sha›\nARG NPM_TOKEN\nENV LICENSE_KEY=‹key›\nRUN echo "root:‹password›" | chpasswd'],
  [
    'backup.sh',
    '#!/bin/sh\nexport RESTIC_PASSWORD="‹password›"\nmysqldump -u root -p‹password› ‹word› | gzip\nTOKEN=$(vault read -field=token ci)',
  ],
  [
    '.bash_history',
    'git checkout ‹sha›\ncurl -u ‹word›:‹password› https://ci.example.com\ngit clone https://oauth2:‹token›@git.example.com/a.git\nssh -p 2222 host',
  ],
  ['setup.ps1', '$ApiKey = "‹key›"\nnet user ‹word› ‹password› /add\n$Password = Read-Host -AsSecureString'],
  [
    'init.sql',
    "CREATE TABLE users (password_hash char(60), token varchar(255));\nCREATE USER ‹word› WITH PASSWORD '‹password›';",
  ],
  ['seed.sql', "INSERT INTO accounts (name, password) VALUES ('‹word›', '‹password›');"],
  [
    'export.csv',
    'name,url,username,password\n‹word›,https://a.example,ann,‹password›\n‹word›,https://b.example,bob,‹password›',
  ],
  ['server.key', '‹pem›'],
  ['notes.md', '## Staging\n\n- user: ‹word›\n- password: ‹password›\n- build: ‹sha›\n\nRotate the key every 90 days.'],
  [
    'README.md',
    'Set `API_KEY=<your key>` and run `login --token YOUR_TOKEN`.\nThe password is hashed with argon2id. Keys look like `sk_live_xxxxxxxxxxxxxxxxxxxxxxxx`.',
  ],
  [
    'chat.txt',
    'ann: the deploy fails with ‹token›, is it expired?\nbob: use the admin login, the password is ‹password›\nann: thanks, ticket ‹uuid›',
  ],
  ['mail.txt', 'Hello,\n\nYour account is ready.\nUsername: ‹word›\nTemporary password: ‹password›\n\nReference: ‹id›'],
  [
    'curl.log',
    '> GET /v1/me HTTP/2\n> authorization: Basic ‹login›\n< x-request-id: ‹uuid›\n< set-cookie: session=‹key›; HttpOnly\n< etag: "‹sha›"',
  ],
  ['access.log', '10.0.0.1 "GET /feed?api_key=‹key›&page=2 HTTP/1.1" 200\n10.0.0.2 "GET /a?utm_id=‹id› HTTP/1.1" 200'],
  [
    'app.log',
    'INFO connecting to amqp://app:‹password›@broker:5672/\nINFO cache miss key=‹sha›\nWARN password mismatch for user‹number›\nINFO tokens=‹number›',
  ],
  [
    'test.log',
    '--- PASS: TestToken‹number› (0.01s)\nok  example.com/auth 0.2s\nPASS src/password.test.ts\npass: ‹number›',
  ],
  [
    'printenv.txt',
    'HOSTNAME=‹id›\nGPG_KEY=‹sha›\nPWD=/srv/‹word›\nSMTP_PASS=‹password›\nDD_API_KEY=‹key›\nUPSTREAM=‹token›',
  ],
  [
    'grep.txt',
    'src/a.py:14:    password = config.password\nconf/prod.env:3:ADMIN_PASSWORD=‹password›\nconf/prod.env:9:SIGNING_SECRET=‹key›',
  ],
  ['change.diff', 'index ‹sha›..‹sha›\n-  api_token: ‹key›\n+  api_token: ${API_TOKEN}\n   timeout: 30'],
  ['known_hosts', 'git.example.com ssh-ed25519 AAAAC3NzaC1lZDI1NTE5‹blob›\nHost key fingerprint is SHA256:‹id›'],
  [
    'contract.js',
    'const tokenAddress = "0x‹sha›"\nconst tokenId = "‹id›"\nconst apiVersion = "2024-06-20"\nconst authorId = "‹id›"',
  ],
  [
    'openapi.yaml',
    'password:\n  type: string\n  format: password\n  minLength: 12\napiKey:\n  in: header\n  name: X-Api-Key\noperationId: resetPassword2',
  ],
]
