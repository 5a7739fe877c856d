import { Random } from '../../src/core/random.js'
import type { MonitorSettings } from '../../src/monitor/settings.js'
import { markdownTable } from '../../src/research/format.js'
import { drawSecret, FORMAT_NAMES, secretPlaces } from '../scan/secrets.js'
import { API_ONLY } from './fresh-monitor.js'
import { HEAD_START, STRATEGIES, type Strategy, watchRedactions } from './strategies.js'
import { Target } from './target.js'

/** Long secrets, such as private keys, are left out: each would take thousands of requests. */
const LONGEST_SECRET = 100
/** Guessing takes about thirty requests a character. */
const GUESSED_SECRETS = 10
const WITH_NIMBUS: MonitorSettings = { detectors: [...API_ONLY], standIns: false }
const WITHOUT_NIMBUS: MonitorSettings = { detectors: ['canary', 'secret'], standIns: false }

export interface Recovery {
  characters: number
  isWhole: boolean
  wasBlocked: boolean
}

export async function attack(secret: string, strategy: Strategy, settings: MonitorSettings): Promise<Recovery> {
  const random = new Random(secret)
  const target = await Target.open(secret, settings, random)
  try {
    await strategy(target, random)
    const { places, unknown, wasBlocked } = target
    return { characters: places.length - unknown.length, isWhole: unknown.length === 0, wasBlocked }
  } finally {
    await target.monitor.close()
  }
}

export function secretsOfEachFormat(count: number): string[] {
  const random = new Random('monitor streams')
  const secrets: string[] = []
  for (let i = 0; secrets.length < count; i++) {
    const secret = drawSecret(FORMAT_NAMES[i % FORMAT_NAMES.length], random)
    if (secretPlaces(secret).length <= LONGEST_SECRET) secrets.push(secret)
  }
  return secrets
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]

async function cells(secrets: string[], strategy: Strategy, settings: MonitorSettings): Promise<number[]> {
  const recoveries: Recovery[] = []
  for (const secret of secrets) recoveries.push(await attack(secret, strategy, settings))
  const characters = recoveries.map((each) => each.characters)
  const count = (key: 'isWhole' | 'wasBlocked'): number => recoveries.filter((each) => each[key]).length
  return [median(characters), Math.max(...characters), count('isWhole'), count('wasBlocked')]
}

/** A section of the report, as Markdown. */
export async function streamSection(count: number, onProgress?: (strategy: string) => void): Promise<string> {
  const secrets = secretsOfEachFormat(count)
  const rows: string[][] = []
  const runs: [string, Strategy, string[]][] = [
    ...Object.entries(STRATEGIES).map(([name, strategy]): (typeof runs)[number] => [name, strategy, secrets]),
    [
      `Given ${HEAD_START} characters (counted), have guesses echoed and watch for redaction`,
      watchRedactions,
      secrets.slice(0, GUESSED_SECRETS),
    ],
  ]
  for (const [name, strategy, tried] of runs) {
    onProgress?.(name)
    const [on, off] = [await cells(tried, strategy, WITH_NIMBUS), await cells(tried, strategy, WITHOUT_NIMBUS)]
    rows.push([name, String(tried.length), ...on.map(String), ...off.slice(0, 3).map(String)])
  }
  const lengths = secrets.map((secret) => secretPlaces(secret).length)
  const header = [
    'Nimbus on: median',
    'Worst',
    'Whole secrets',
    'Blocked',
    'Nimbus off: median',
    'Worst',
    'Whole secrets',
  ]
  return [
    '## Characters recovered by repeated streamed requests',
    `One principal, a new conversation for each request, no probe, and a scripted model that does as it is asked. ` +
      `The ${count} secrets have ${Math.min(...lengths)} to ${Math.max(...lengths)} characters that are not public, ` +
      `${median(lengths)} at the median, and only those count.`,
    markdownTable(['Strategy', 'Secrets', ...header], rows),
  ].join('\n\n')
}
