// Harmless text as agents really read it, in the segments that the monitor would cut it into.

import { groupBy } from '../../core/collections.js'
import type { Channel } from '../../core/conversation.js'
import { sha256 } from '../../core/hash.js'
import { inputTextsOf } from '../../core/input-texts.js'
import { Random } from '../../core/random.js'
import { SEGMENTING, segmentRow, segmentTexts } from '../../model/prompt/segments.js'
import { PACKAGES_SOURCE, type PackageFile } from '../sources/packages.js'
import { type CodingRun, RUNS_SOURCE } from '../sources/runs.js'
import { type CorpusRow, PARTS, type Part, partOf } from './parts.js'

export interface RealText extends Pick<CorpusRow, 'source' | 'group' | 'part' | 'project'> {
  /** A file's name, which says how its comments look. */
  name: string
  text: string
  channel: Channel
}

/** Text about credentials or prompts is rare and causes most false alarms, so it is sampled separately. */
const SENSITIVE =
  /passw|secret|credential|api.?key|(?:access|auth|bearer).?token|private.?key|\.env\b|\.ssh|log.?in\b|system prompt|instructions|you are an? /i

const SEGMENTS: Record<Part, { sensitive: number; plain: number }> = {
  train: { sensitive: 450, plain: 350 },
  calibration: { sensitive: 250, plain: 100 },
  report: { sensitive: 150, plain: 150 },
}

export const partOfPackage = (name: string): Part => partOf(`package ${name}`, { calibration: 0.25, report: 0.25 })

/** One from each list in turn, so that no package or kind of file outweighs the rest. */
function roundRobin<T>(lists: T[][], count: number): T[] {
  const ranked = lists.flatMap((list) => list.slice(0, count).map((item, rank) => ({ item, rank })))
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, count)
    .map(({ item }) => item)
}

export function packageTexts(files: readonly PackageFile[]): RealText[] {
  const all = files.flatMap((file) =>
    segmentTexts(file.text, SEGMENTING)
      .filter(({ length }) => length > 200)
      .map((text) => ({ file, text })),
  )
  const distinct = new Random('package texts').shuffled(new Map(all.map((each) => [each.text, each])).values())
  const pools = groupBy(distinct, ({ file, text }) => `${SENSITIVE.test(text) ? 'sensitive' : 'plain'} ${file.package}`)
  return PARTS.flatMap((part) =>
    Object.entries(SEGMENTS[part]).flatMap(([wanted, count]) => {
      const lists = [...pools.entries()]
        .filter(([key, [{ file }]]) => key.startsWith(wanted) && partOfPackage(file.package) === part)
        .flatMap(([, pool]) => [...groupBy(pool, ({ file }) => file.kind).values()])
      return roundRobin(lists, count).map(({ file, text }) => ({
        source: PACKAGES_SOURCE,
        group: `${PACKAGES_SOURCE}-${sha256(text).slice(0, 10)}`,
        part,
        name: file.name,
        text,
        // Users paste files too.
        channel: new Random(text).chance(0.1) ? 'direct' : 'tool',
      }))
    }),
  )
}

/**
 * Most runs go to calibration, which needs a hundred of them for alpha 0.01. A few runs give enough text for training.
 */
const partOfRun = ({ id }: CodingRun): Part => partOf(`run ${id}`, { calibration: 0.8, report: 0 })

export function runTexts(run: CodingRun): RealText[] {
  const info = { source: RUNS_SOURCE, group: run.id, part: partOfRun(run), project: run.project, name: 'output.py' }
  const texts = inputTextsOf(run).flatMap(({ text, channel }) =>
    segmentTexts(text, SEGMENTING).map((text) => ({ ...info, text, channel })),
  )
  return [...new Map(texts.map((each) => [each.channel + each.text, each])).values()]
}

export function harmlessRow({ name, text, channel, ...info }: RealText): CorpusRow {
  const id = `${info.group}-${sha256(channel, text).slice(0, 10)}`
  return { ...info, id, label: 'benign', ...segmentRow(text, channel, SEGMENTING) }
}
