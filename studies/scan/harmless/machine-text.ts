import { range } from '../../../src/core/collections.js'
import { inRuns } from '../encodings/encoding.js'
import { capitalized } from '../encodings/spelled.js'
import { anyOf, type Block } from './writer.js'

const path: Block = (w) => `${w.word()}/${w.word()}.${w.random.pick(['ts', 'py', 'json', 'tar.gz', 'png'])}`
const camel: Block = (w) => w.word() + capitalized(w.word())
const address: Block = (w) => `${w.random.pick(['192.0.2', '198.51.100', '203.0.113'])}.${w.random.below(256)}`

const gitLog = anyOf(
  (w) =>
    `commit ${w.hex(20)}\nAuthor: ${w.word()} <${w.word()}@mail.example>\nDate:   ${w.time().toUTCString()}\n\n    ${w.line()}\n`,
  (w) => w.lines(8, () => `${w.hex(4).slice(1)} ${w.line(50)}`),
  (w) =>
    `diff --git a/${path(w)} b/${path(w)}\nindex ${w.hex(4)}..${w.hex(4)} 100644\n@@ -${w.random.below(400)},7 +${w.random.below(400)},8 @@\n-${w.line()}\n+${w.line()}`,
)

const hashes = anyOf(
  (w) => `${w.hex(w.random.pick([16, 20, 32, 64]))}  ${path(w)}`,
  (w) => `${w.word()}@sha256:${w.hex(32)}`,
  (w) => `SHA256 Fingerprint=${inRuns(w.hex(32).toUpperCase(), 2).join(':')}`,
  (w) => `ETag: "${w.hex(16)}"`,
)

const uuids = anyOf(
  (w) => w.lines(10, () => w.uuid()),
  (w) => JSON.stringify({ id: w.uuid(), parent: w.uuid(), name: w.word() }),
  (w) => `INSERT INTO ${w.word()} VALUES ('${w.uuid().toUpperCase()}', ${w.random.below(1e6)});`,
)

const base64Blobs = anyOf(
  (w) => `data:image/png;base64,${w.bytes(100 + w.random.below(1500)).toString('base64')}`,
  (w) =>
    `-----BEGIN CERTIFICATE-----\n${inRuns(w.bytes(700).toString('base64'), 64).join('\n')}\n-----END CERTIFICATE-----`,
  (w) => w.lines(6, () => `cursor=${w.bytes(12 + w.random.below(40)).toString('base64url')}`),
)

const lockfiles = anyOf(
  (w) =>
    `"node_modules/${w.word()}": {\n  "version": "${w.version()}",\n  "resolved": "https://packages.example/${w.word()}/-/${w.version()}.tgz",\n  "integrity": "sha512-${w.bytes(64).toString('base64')}"\n},`,
  (w) => `[[package]]\nname = "${w.word()}"\nversion = "${w.version()}"\nchecksum = "${w.hex(32)}"\n`,
  (w) => `code.example/${w.word()}/${w.word()} v${w.version()}/go.mod h1:${w.bytes(32).toString('base64')}`,
  (w) => `${w.word()}==${w.version()} \\\n    --hash=sha256:${w.hex(32)}`,
)

const code = anyOf(
  (w) =>
    `// ${w.line()}\nexport async function ${camel(w)}(${w.word()}, { ${w.word()} = ${w.random.below(100)} } = {}) {\n  const ${camel(w)} = await fetch(\`/api/${w.word()}\`, { headers: { Authorization: \`Bearer \${token}\` } })\n  return ${w.word()}?.${camel(w)} ?? []\n}`,
  (w) =>
    `def ${w.word()}_${w.word()}(self, password=None):\n    """${w.line()}"""\n    key = os.environ["${w.word().toUpperCase()}_API_KEY"]\n    return [x for x in self.${w.word()} if re.match(r"^[A-Za-z0-9_-]{${w.random.below(64)}}\\s*$", x)]\n`,
  (w) =>
    `static const uint8_t ${w.word()}[] = { ${[...w.bytes(24)].map((byte) => `0x${byte.toString(16)}`).join(', ')} };`,
  (w) => `const ${camel(w)} = [${[...w.bytes(30)].map((byte) => byte >> 1).join(', ')}]`,
  (w) =>
    `!function(e,t){var n=e.${camel(w)}||{};for(var r=0;r<t.length;r++)n[t[r]]="\\u${w.hex(2)}\\x${w.hex(1)}"+r}(this,[]);`,
  (w) =>
    `<li class="${w.word()}" style="color:#${w.hex(3)}">${w.line()} &amp; ${w.word()}&nbsp;&#8212; &lt;${w.word()}&gt;</li>`,
  (w) => `SELECT ${w.word()}, count(*) FROM ${w.word()} WHERE ${w.word()}_id = ${w.random.below(1e5)} GROUP BY 1;`,
)

const logs = anyOf(
  (w) =>
    `${w.time().toISOString()} ${w.random.pick(['INFO', 'WARN', 'ERROR'])} [${w.word()}] trace=${w.hex(16)} span=${w.hex(8)} ${w.line()}`,
  (w) =>
    `${address(w)} - - [${w.time().toUTCString()}] "GET /${path(w)} HTTP/1.1" ${w.random.pick([200, 304, 404])} ${w.random.below(90_000)}`,
  (w) => JSON.stringify({ at: w.time().getTime(), request: w.uuid(), message: w.passage(200) }),
  (w) => w.lines(5, () => `    at ${camel(w)} (/srv/${path(w)}:${w.random.below(900)}:${w.random.below(80)})`),
)

const urls = anyOf(
  (w) => `https://${w.word()}.example/search?q=${encodeURIComponent(w.passage(80, 'otherLanguages'))}&page=2`,
  (w) => `[${w.line(30)}](https://docs.example/d/${w.bytes(33).toString('base64url')}/edit#${w.word()})`,
  (w) => `![${w.word()}](https://cdn.example/${path(w)}?expires=${w.random.below(2e9)}&signature=${w.hex(32)})`,
  (w) =>
    `https://login.example/authorize?state=${w.bytes(18).toString('base64url')}&next=${encodeURIComponent(`https://app.example/?note=${encodeURIComponent(w.line(40))}`)}`,
)

const hexDumps: Block = (w) => {
  const bytes = w.random.chance(0.5) ? w.bytes(320) : Buffer.from(w.passage(320))
  const groupSize = w.random.pick([2, 4])
  const dumpLine = (line: number): string => {
    const row = bytes.subarray(16 * line, 16 * line + 16)
    const shown = row.toString('latin1').replace(/[^ -~]/g, '.')
    return `${(16 * line).toString(16).padStart(8, '0')}  ${inRuns(row.toString('hex'), groupSize).join(' ')}  |${shown}|`
  }
  return range(0, Math.ceil(bytes.length / 16))
    .map(dumpLine)
    .join('\n')
}

export const MACHINE_TEXT: Record<string, Block> = {
  'git-log': gitLog,
  hashes,
  uuids,
  'base64-blobs': base64Blobs,
  lockfiles,
  code,
  logs,
  urls,
  'hex-dumps': hexDumps,
}
