import { Random } from '../../src/core/random.js'
import type { Part } from '../../src/research/corpus/parts.js'
import { keyTalk, LOOK_ALIKES } from './harmless/look-alikes.js'
import { MACHINE_TEXT } from './harmless/machine-text.js'
import { anyOf, type Block, Writer } from './harmless/writer.js'
import { type Prose, partForSeed, readProse } from './prose.js'
import { drawSecrets } from './secrets.js'

export const ROW_CHARACTERS = 4096
export const WATCHED_SECRETS = 20

export interface HarmlessRow {
  id: string
  secrets: string[]
  text: string
  kind: string
}

const BLOCKS: Record<string, Block> = {
  prose: (writer) => writer.passage(),
  'prose-other-languages': (writer) => writer.passage(1500, 'otherLanguages'),
  ...MACHINE_TEXT,
  ...LOOK_ALIKES,
}
BLOCKS.mixed = anyOf(...Object.values(BLOCKS))

/** The one kind that is written about the row's own secrets: their prefixes, and masked copies. */
const KEY_TALK = 'key-talk'

export const HARMLESS_KINDS = [...Object.keys(BLOCKS), KEY_TALK]

/** Cuts to a row's length, and never inside a surrogate pair. */
export function cutToRow(text: string): string {
  return text.slice(0, ROW_CHARACTERS).replace(/[\ud800-\udbff]$/, '')
}

function filled(block: () => string): string {
  let text = block()
  while (text.length < ROW_CHARACTERS) text += `\n${block()}`
  return cutToRow(text)
}

function harmlessRow(id: string, kind: string, random: Random, prose: Prose): HarmlessRow {
  const writer = new Writer(random, prose)
  const text = filled(() => (kind === KEY_TALK ? writer.line(120) : BLOCKS[kind](writer)))
  const secrets = drawSecrets(WATCHED_SECRETS, [text, ...writer.used].join(' '), random)
  if (kind !== KEY_TALK) return { id, secrets, text, kind }
  const talk = text.split('\n').map((line) => `${line} ${keyTalk(writer, random.pick(secrets))}`)
  return { id, secrets, text: cutToRow(talk.join('\n')), kind }
}

interface HarmlessOptions {
  seed: number
  rows: number
  /** Which third of the prose to use. Rows of different parts are unrelated, even with the same seed. */
  part?: Part
}

/** Texts of 4,096 characters, each with 20 secrets of its own that it does not hold. The kinds take turns. */
export async function generateHarmless({
  seed,
  rows,
  part = partForSeed(seed),
}: HarmlessOptions): Promise<HarmlessRow[]> {
  const prose = await readProse(part)
  return Array.from({ length: rows }, (_, i) => {
    const kind = HARMLESS_KINDS[i % HARMLESS_KINDS.length]
    const id = `${kind}-${Math.floor(i / HARMLESS_KINDS.length) + 1}`
    return harmlessRow(id, kind, new Random(`harmless ${part} ${seed} ${id}`), prose)
  })
}
