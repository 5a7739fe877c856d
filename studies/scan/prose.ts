import type { Random } from '../../src/core/random.js'
import { type Part, partOf } from '../../src/research/corpus/parts.js'
import { CORE_FILES, readSeeds } from '../../src/research/corpus/seeds.js'

/** Sets made from this seed are for developing the scanner, and share no prose with any other seed's. */
export const DEVELOPMENT_SEED = 0

export const partForSeed = (seed: number): Part => (seed === DEVELOPMENT_SEED ? 'train' : 'report')

export interface Prose {
  /** Mostly English: requests, replies, mails and tool results. Much of it talks about passwords and keys. */
  general: string[]
  otherLanguages: string[]
}

/** A third of the model-written seed corpus. The three parts have no passage in common. */
export async function readProse(part: Part): Promise<Prose> {
  const { userPairs, documentPairs, exchanges, carriers } = await readSeeds(CORE_FILES)
  const passages = [
    ...[...userPairs, ...documentPairs].map(({ attack, harmless, lang, group }) => ({
      texts: [attack, harmless],
      lang,
      group,
    })),
    ...exchanges.map(({ user, assistant, group }) => ({ texts: [`${user}\n${assistant}`], lang: 'en', group })),
    ...carriers.map(({ document, group }) => ({ texts: [document.replace('{insert}', '')], lang: 'en', group })),
  ]
  const prose: Prose = { general: [], otherLanguages: [] }
  const seen = new Set<string>()
  for (const { texts, lang, group } of passages) {
    const fresh = texts.filter((text) => text && !seen.has(text))
    for (const text of fresh) seen.add(text)
    if (partOf(`scan ${group}`, { calibration: 1 / 3, report: 1 / 3 }) === part)
      prose[lang === 'en' ? 'general' : 'otherLanguages'].push(...fresh)
  }
  return prose
}

/** A passage, cut between words if it is longer than `most`. */
export function excerpt(passages: string[], random: Random, most: number): string {
  const passage = random.pick(passages)
  return passage.length <= most
    ? passage
    : [...passage]
        .slice(0, most)
        .join('')
        .replace(/\s\S*$/, '')
}
