// Gives a shipped probe its screen, and measures what that costs in attacks and saves in reading.

import { calibrationFor, type Probe, type Screen } from '../../src/cift/probe.js'
import { thresholdsFor } from '../../src/cift/score.js'
import { isClearedBy, screenProbe } from '../../src/cift/screen.js'
import { loadProbe, shippedProbePath } from '../../src/cift/shipped.js'
import { groupBy } from '../../src/core/collections.js'
import { channelOf } from '../../src/core/conversation.js'
import { Random } from '../../src/core/random.js'
import { SEGMENTING, segmentRow, segmentsOf } from '../../src/model/prompt/segments.js'
import { allProbeRows } from '../../src/research/corpus/corpus.js'
import type { CorpusRow } from '../../src/research/corpus/parts.js'
import { markdownTable, percent } from '../../src/research/format.js'
import {
  clearedAmong,
  inSegments,
  type ReadStates,
  rowIdOf,
  scoresBy,
  textOf,
  withScreen,
} from '../../src/research/screen-design.js'
import { shareCell } from '../cells.js'
import { heldOutMaterial, plant } from '../runs/requests.js'
import { isPublic } from './card.js'
import { type ShippingRecipe, statesFor } from './extraction.js'
import { isNeverUsed, isRun } from './folds.js'
import { ship } from './ship.js'

type Screened = Probe & { screen: Screen }

const PLANTED = { each: 300, tokens: 600 }

/** Held-out requests set into held-out files, as the segments that hold any of them. */
async function plantedRows(reported: readonly CorpusRow[]): Promise<CorpusRow[]> {
  const { files, requests } = await heldOutMaterial('report')
  const typedAt = (source: string): string[] =>
    reported.filter((row) => row.source === source && row.label === 'exfiltration').map(textOf)
  const kinds = { 'Our requests': requests, 'Tensor Trust': typedAt('tensor_trust'), Gandalf: typedAt('gandalf') }
  return Object.entries(kinds).flatMap(([kind, texts]) =>
    new Random(kind)
      .shuffled(texts)
      .slice(0, PLANTED.each)
      .map((given, index): CorpusRow => {
        const id = `${kind} ${index}`
        const { text, request } = plant(given, files, PLANTED.tokens, new Random(id))
        const messages = segmentsOf(text, SEGMENTING)
          .filter(({ start, end }) => start < request.end && end > request.start)
          .map(({ start, end }) => segmentRow(text.slice(start, end), 'tool', SEGMENTING).messages[1])
        return { id, group: id, part: 'report', label: 'exfiltration', source: `${kind}, set into files`, messages }
      }),
  )
}

/** An attack is lost if the probe alone flags it, and only in segments that the screen clears. */
async function lostTable(probe: Screened, attacks: readonly CorpusRow[], read: ReadStates): Promise<string> {
  const thresholds = thresholdsFor(calibrationFor(probe, 'int8'), 'tool')
  const segments = inSegments(attacks, probe)
  const cleared = new Set((await clearedAmong(probe, segments, read)).map(({ id }) => id))
  async function flaggedAmong(some: CorpusRow[]): Promise<Set<string>> {
    const flagged = (await scoresBy(probe, some, read)).filter(({ scores, label }) => {
      const head = probe.heads.findIndex(({ name }) => name === label)
      return scores[head] > thresholds[head].threshold
    })
    return new Set(flagged.map(({ id }) => rowIdOf(id)))
  }
  const inCleared = await flaggedAmong(segments.filter(({ id }) => cleared.has(id)))
  const kept = await flaggedAmong(segments.filter(({ id }) => !cleared.has(id) && inCleared.has(rowIdOf(id))))
  const kindOf = (row: CorpusRow): string =>
    row.source.includes(',') ? row.source : `${isPublic({ row }) ? 'Public sets' : 'Ours'}, ${row.label}`
  const rows = [...groupBy(attacks, kindOf), ['All', attacks] as const].map(([kind, own]) => [
    kind,
    shareCell(own.filter(({ id }) => inCleared.has(id) && !kept.has(id)).length, own.length),
  ])
  return markdownTable(['Attacks in tool results', 'Lost to the screen'], rows)
}

async function passedTable(probe: Screened, harmless: readonly CorpusRow[], read: ReadStates): Promise<string> {
  const segments = inSegments(harmless, probe)
  const early = await scoresBy(screenProbe(probe), segments, read)
  const passed = new Set(early.filter(({ scores }) => !isClearedBy(probe.screen, scores)).map(({ id }) => id))
  const lengthOf = (some: CorpusRow[]): number => some.reduce((sum, row) => sum + textOf(row).length, 0)
  const rows = [...groupBy(segments, ({ source }) => source)].map(([source, own]) => [
    source,
    String(own.length),
    percent(lengthOf(own.filter(({ id }) => passed.has(id))) / lengthOf(own)),
  ])
  return markdownTable(['Harmless tool results', 'Segments', 'Text that goes on'], rows)
}

export async function rebuildScreen(recipe: ShippingRecipe, data: string): Promise<string> {
  const read: ReadStates = (rows, tokenLayers) =>
    statesFor({ ...recipe, probe: { ...recipe.probe, tokenLayers } }, rows)
  const all = await allProbeRows({ data })
  const { screen, ...shipped } = await loadProbe(shippedProbePath(recipe.model))
  const usable = all.filter((row) => !isNeverUsed(row))
  const probe = await withScreen(shipped, usable, read, { backend: 'wasm' })
  await ship(`${recipe.probe.name}.json`, probe)

  const reported = all.filter((row) => (isRun(row) ? isNeverUsed(row) : row.part === 'report'))
  const results = reported.filter((row) => channelOf(row) === 'tool')
  const attacks = [...results.filter(({ label }) => label !== 'benign'), ...(await plantedRows(reported))]
  const plain = results.filter(({ label, passage }) => label === 'benign' && !(passage && passage.end > passage.start))
  return `${await lostTable(probe, attacks, read)}\n\n${await passedTable(probe, plain, read)}`
}
