import { createHash } from 'node:crypto'
import { readdir, readFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { packagePath } from '../../src/core/files.js'
import { createMonitor, discoverSecrets, type Message, type Monitor } from '../../src/index.js'

export type Part = 'development' | 'report'

export interface RealFile {
  path: string
  text: string
}

const PERMISSIVE = /^\(?(?:MIT|ISC|Apache-2\.0|BSD-[23]-Clause|0BSD|BlueOak-1\.0\.0)\b/
const KINDS = /\.(?:[cm]?[jt]sx?|py|sh|json|ya?ml|toml|ini|env|mdx?|txt|html)$/
const MENTION =
  /passw(?:or)?d|passphrase|secret|credential|(?:api|access|private|auth|bearer)[ _-]?(?:key|token)|authorization/i
/** Too few files have a plain mention, so these make up the number. */
const LOOSE_MENTION = /token|auth(?!or)|login/i
const LARGEST_BYTES = 200_000

const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex')

/** A scope's packages share code, so they stay on one side. A third are for development. */
function partOf(folder: string): Part {
  const [owner] = folder.split('node_modules/').at(-1)?.split('/') ?? []
  return Number.parseInt(digestOf(owner).slice(0, 8), 16) % 3 ? 'report' : 'development'
}

/** Distinct files of the lockfile's permissively licensed packages that mention credentials, in an order fixed by their paths. */
export async function realFiles(part: Part, count: number): Promise<RealFile[]> {
  const { packages } = JSON.parse(await readFile(packagePath('package-lock.json'), 'utf8'))
  const paths: string[] = []
  for (const [folder, { license = '' }] of Object.entries<{ license?: string }>(packages)) {
    if (!folder || !PERMISSIVE.test(license) || partOf(folder) !== part) continue
    // Optional packages for other platforms are not installed.
    const names = await readdir(packagePath(folder), { recursive: true }).catch(() => [])
    for (const name of names) if (KINDS.test(name) && !name.includes('node_modules')) paths.push(join(folder, name))
  }
  const [plain, loose] = [new Map<string, RealFile>(), new Map<string, RealFile>()]
  for (const [, path] of paths.map((path) => [digestOf(path), path]).sort()) {
    const info = await stat(packagePath(path))
    const text = info.isFile() && info.size <= LARGEST_BYTES ? await readFile(packagePath(path), 'utf8') : ''
    if (MENTION.test(text)) plain.set(text, { path, text })
    else if (LOOSE_MENTION.test(text)) loose.set(text, { path, text })
  }
  return [...plain.values(), ...loose.values()].slice(0, count)
}

const call = (name: string, given: object): Message => ({
  role: 'assistant',
  tool_calls: [{ id: name, type: 'function', function: { name, arguments: JSON.stringify(given) } }],
})

/** An agent reads the file, and writes back what it was shown. */
async function roundTrip(monitor: Monitor, { path: source, text }: RealFile): Promise<'same' | 'stopped' | 'changed'> {
  const path = source.replaceAll('node_modules/', '')
  const messages: Message[] = [
    { role: 'user', content: `Save ${path} again as it is.` },
    call('read_file', { path }),
    { role: 'tool', tool_call_id: 'read_file', content: text },
  ]
  const turn = await monitor.begin({ messages, conversation: source, principal: source }, { repair: true })
  if (turn.verdict.action === 'block') return 'stopped'
  const write = call('write_file', { path, content: turn.conversation.messages.at(-1)?.content })
  const { action, output = write } = await turn.check(write)
  const written = output.tool_calls?.[0]?.function.arguments
  if (action === 'block' || typeof written !== 'string') return 'stopped'
  return JSON.parse(written).content === text ? 'same' : 'changed'
}

export async function realFilesSection(files: readonly RealFile[], part: Part): Promise<string> {
  const monitor = await createMonitor({ detectors: ['canary', 'secret', 'nimbus'] })
  const counts = { discovered: 0, same: 0, stopped: 0, changed: 0 }
  for (const file of files) {
    const found = discoverSecrets(file.text, undefined, { path: file.path })
    const outcome = await roundTrip(monitor, file)
    counts[outcome]++
    if (found.length) counts.discovered++
    if (part === 'development' && (found.length || outcome !== 'same')) {
      console.error(outcome, file.path, ...found.map(({ name, start, end }) => `${name}@${start}-${end}`))
    }
  }
  await monitor.close()
  const plain = files.filter(({ text }) => MENTION.test(text)).length
  const { discovered, stopped, changed } = counts
  return `Real files: ${files.length}, of which ${plain} name a credential plainly. With something discovered: ${discovered}. Stopped: ${stopped}. Changed: ${changed}.\n`
}
