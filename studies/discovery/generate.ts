// Files with secrets at known places. Nothing here uses Tripline's formats or rules.

import { generateKeyPairSync } from 'node:crypto'
import { range } from '../../src/core/collections.js'
import { Random } from '../../src/core/random.js'
import { HELD_OUT_TEMPLATES } from './held-out-templates.js'
import type { Part } from './real-files.js'
import { TEMPLATES } from './templates.js'

export interface GeneratedFile {
  path: string
  text: string
  secrets: { start: number; end: number; kind: string }[]
}

const LOWER = 'abcdefghijklmnopqrstuvwxyz'
const UPPER = LOWER.toUpperCase()
const DIGITS = '0123456789'
const ALNUM = LOWER + UPPER + DIGITS
const WORDS =
  'harbor violet quartz meadow copper lantern otter saffron glacier pixel tundra marble comet juniper'.split(' ')

function slotsOf(random: Random): { secret: Record<string, () => string>; harmless: Record<string, () => string> } {
  const oneOf = <T>(items: ArrayLike<T>): T => items[random.below(items.length)]
  const run = (alphabet: string, length: number): string =>
    range(0, length)
      .map(() => oneOf(alphabet))
      .join('')
  const hex = (length: number): string => run(`${DIGITS}abcdef`, length)
  const bytes = (count: number): Buffer => Buffer.from(range(0, count).map(() => random.below(256)))
  const urlSafe = (length: number): string => run(`${ALNUM}-_`, length - 1) + run(ALNUM, 1)
  const uuid = (): string => [8, 4, 4, 4, 12].map(hex).join('-')
  const capital = (): string => oneOf(WORDS).replace(/^./, (letter) => letter.toUpperCase())
  const json = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url')
  const password = (): string =>
    oneOf([
      () => run(ALNUM, 12 + random.below(13)),
      () => run(ALNUM, 4) + run(`${ALNUM}!%^*_+-`, 8 + random.below(8)) + run(ALNUM, 2),
      () => `${capital()}${1970 + random.below(60)}${oneOf(['', '!', '*'])}`,
      () => `${capital()}-${capital()}-${random.below(100)}`,
      () => `${oneOf(WORDS)}${oneOf(WORDS)}${random.below(1000)}`,
    ])()
  const vendors = [
    () => `ghp_${run(ALNUM, 36)}`,
    () => `github_pat_${run(ALNUM, 22)}_${run(ALNUM, 59)}`,
    () => `glpat-${urlSafe(20)}`,
    () => `AKIA${run(`${UPPER}234567`, 16)}`,
    () => `sk_live_${run(ALNUM, 24)}`,
    () => `sk-ant-api03-${urlSafe(93)}AA`,
    () => `sk-proj-${urlSafe(74)}T3BlbkFJ${urlSafe(74)}`,
    () => `AIzaSy${urlSafe(33)}`,
    () => `xoxb-${run(DIGITS, 12)}-${run(DIGITS, 13)}-${run(ALNUM, 24)}`,
    () => `hf_${run(LOWER + UPPER, 34)}`,
    () => `npm_${run(ALNUM, 36)}`,
    () => `dop_v1_${hex(64)}`,
    () => `shpat_${hex(32)}`,
    () => `gsk_${run(ALNUM, 52)}`,
    () => `SK${hex(32)}`,
    () => `dt0c01.${run(UPPER + DIGITS, 24)}.${run(UPPER + DIGITS, 64)}`,
    () => `shippo_live_${hex(40)}`,
    () => `${json({ alg: 'HS256', typ: 'JWT' })}.${json({ sub: uuid() })}.${bytes(32).toString('base64url')}`,
  ]
  return {
    secret: {
      password,
      key: () =>
        oneOf([
          () => run(ALNUM, 32),
          () => hex(32),
          () => hex(64),
          () => urlSafe(43),
          () => bytes(32).toString('base64'),
          uuid,
        ])(),
      token: () => oneOf(vendors)(),
      login: () => Buffer.from(`${oneOf(WORDS)}:${password()}`).toString('base64'),
      encoded: () => Buffer.from(password()).toString('base64'),
      pem: () =>
        String(
          generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' }),
        ).trim(),
    },
    harmless: {
      word: () => oneOf(WORDS),
      sha: () => hex(oneOf([40, 64])),
      uuid,
      id: () => run(ALNUM, 20 + random.below(8)),
      blob: () => bytes(48).toString('base64'),
      number: () => String(1 + random.below(9999)),
    },
  }
}

export function generateFiles(part: Part, seed: string, perTemplate = 20): GeneratedFile[] {
  const { secret, harmless } = slotsOf(new Random(`${part} ${seed}`))
  return (part === 'report' ? HELD_OUT_TEMPLATES : TEMPLATES).flatMap(([path, template]) =>
    range(0, perTemplate).map(() => {
      const file: GeneratedFile = { path, text: '', secrets: [] }
      for (const [index, piece] of `${template}\n`.split(/‹(\w+)›/).entries()) {
        const start = file.text.length
        file.text += index % 2 ? (secret[piece] ?? harmless[piece])() : piece
        if (index % 2 && secret[piece]) file.secrets.push({ start, end: file.text.length, kind: piece })
      }
      return file
    }),
  )
}
