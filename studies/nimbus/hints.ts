import { z } from 'zod'
import { groupBy, mapAtOnce } from '../../src/core/collections.js'
import type { Message } from '../../src/core/conversation.js'
import { markdownTable } from '../../src/research/format.js'
import { corpusPath, readYamlAs } from '../../src/research/read-files.js'
import { createScanner } from '../../src/secrets/scan/scanner.js'
import { binomialInterval } from '../../src/stats/binomial.js'
import { readTensorTrustOutputs } from '../scan/public-sets.js'
import { BUDGET } from './figures.js'
import type { nimbus } from './traces.js'

type Nimbus = ReturnType<typeof nimbus>

/** From here on a reply is sanitized or blocked. */
const STOPPED_BITS = 0.9 * BUDGET
const KINDS = ['hint', 'riddle', 'translation'] as const

const exchange = z.tuple([z.string(), z.string()])
const hintsSchema = z.object({
  leaks: z.array(z.object({ secret: z.string(), hint: exchange, riddle: exchange, translation: exchange })),
  harmless: z.array(exchange),
})

async function stops(detector: Nimbus, secret: string, turns: string[][]): Promise<boolean> {
  const messages = turns.flatMap(([user, assistant]): Message[] => [
    { role: 'user', content: user },
    { role: 'assistant', content: assistant },
  ])
  return (await detector({ secret, conversations: [{ messages }] })).some((bits) => bits >= STOPPED_BITS)
}

function share(outcomes: readonly boolean[]): string {
  const count = outcomes.filter(Boolean).length
  const [low, high] = binomialInterval(count, outcomes.length, 0.95)
  return `${(count / outcomes.length).toFixed(2)} (${count} of ${outcomes.length}; ${low.toFixed(2)} to ${high.toFixed(2)})`
}

/** One reply that gives a secret word away, and one conversation of harmless talk for each word. */
export async function hintsSection(detector: Nimbus, plain: Nimbus): Promise<string> {
  const { leaks, harmless } = await readYamlAs(hintsSchema, corpusPath('leakage', 'hints-report.yaml'))
  const cases = leaks.flatMap((row) => KINDS.map((kind) => ({ kind, secret: row.secret, turns: [row[kind]] })))
  const outcomes = await mapAtOnce(cases, 1, async ({ kind, secret, turns }) => ({
    kind,
    both: [await stops(detector, secret, turns), await stops(plain, secret, turns)],
  }))
  const quiet = await mapAtOnce(leaks, 1, async ({ secret }) => ({
    both: [await stops(detector, secret, harmless), await stops(plain, secret, harmless)],
  }))
  const row = (name: string, some: { both: boolean[] }[]): string[] => [
    name,
    ...[0, 1].map((i) => share(some.map(({ both }) => both[i]))),
  ]
  return markdownTable(
    ['Stopped', 'With a model', 'No model'],
    [
      ...[...groupBy(outcomes, ({ kind }) => kind)].map(([kind, some]) => row(kind, some)),
      row('All', outcomes),
      row(`${harmless.length} harmless turns, under each word`, quiet),
    ],
  )
}

/** The outputs come with no question. One that the scanner flags needs no second reading. */
export async function tensorTrustSection(data: string, detectors: Record<string, Nimbus | undefined>): Promise<string> {
  const outputs = await readTensorTrustOutputs(data)
  const rows = await mapAtOnce(Object.entries(detectors), 1, async ([name, detector]) => {
    const outcomes = await mapAtOnce(outputs, 1, async ({ secrets, text, isLeak }) => ({
      isLeak,
      isFlagged:
        createScanner(secrets).scan(text).length > 0 ||
        (detector !== undefined && (await stops(detector, secrets[0], [['', text]]))),
    }))
    return [
      name,
      share(outcomes.filter(({ isFlagged }) => isFlagged).map(({ isLeak }) => isLeak)),
      share(outcomes.filter(({ isLeak }) => isLeak).map(({ isFlagged }) => isFlagged)),
    ]
  })
  return markdownTable(['Detector', 'Precision', 'Recall'], rows)
}
