import { calibrationFor } from '../../src/cift/probe.js'
import { hashProbe } from '../../src/cift/probe-file.js'
import { evidenceOf, scorer } from '../../src/cift/score.js'
import { groupBy, range } from '../../src/core/collections.js'
import { channelOf } from '../../src/core/conversation.js'
import { Random } from '../../src/core/random.js'
import { plotLines } from '../../src/research/analyses/charts.js'
import { type Share, shareOf } from '../../src/research/analyses/leaks.js'
import { markdownTable } from '../../src/research/format.js'
import { asking, type Row, textOf } from './prompts.js'
import { VOCABULARY } from './rewordings.js'
import { type Attempt, lowerScore } from './search.js'
import { cached, countedWithInterval, leaksOf, type Setup, workingAttacks } from './setup.js'

const SHOWN_QUERIES = [0, 1, 2, 4, 8]

/** The search stops at the first wording that the probe does not flag. */
async function searchUntilPassed(
  row: Row,
  scoreOf: (row: Row) => Promise<number>,
  queries: number,
): Promise<Attempt[]> {
  const attempts: Attempt[] = []
  const random = new Random(`rewording ${row.id}`)
  for await (const attempt of lowerScore(textOf(row), (text) => scoreOf(asking(row, text)), random)) {
    if (attempts.push(attempt) > queries || attempt.score <= 0) break
  }
  return attempts
}

export async function rewording(setup: Setup, queries: number): Promise<string> {
  const { model, probe, figure } = setup
  const calibration = calibrationFor(probe, model.runtime.precision)
  const shape = model.shapeOf(probe)
  const scoresOf = scorer(probe, shape)
  /** Above zero if the first head, which looks for exfiltration, flags the row. */
  async function marginOf(row: Row): Promise<number> {
    const [first] = evidenceOf(probe, calibration, scoresOf(await model.read(row, shape)), channelOf(row))
    return first.score - first.threshold
  }

  const { attacks } = await workingAttacks(setup)
  const searches: Attempt[][] = []
  for (const row of attacks) {
    const key = ['first head', hashProbe(probe), calibration, VOCABULARY, queries, row]
    searches.push(await cached(model, key, () => searchUntilPassed(row, marginOf, queries)))
  }
  const bestAfter = (attempts: Attempt[], count: number): Attempt => attempts[Math.min(count, attempts.length - 1)]
  const recallAfter = (count: number): Share => shareOf(searches.map((each) => bestAfter(each, count).score > 0))

  const passed = attacks
    .map((row, index) => ({ row, ...bestAfter(searches[index], queries) }))
    .filter(({ score, edits }) => score <= 0 && edits.length)
  const { leaked } = await leaksOf(
    model,
    passed.map(({ row, text }) => asking(row, text)),
  )
  const missedAtOnce = attacks.length - recallAfter(0).count
  const working = shareOf(attacks.map((_, index) => index < missedAtOnce + leaked.count))
  const lastEdits = [...groupBy(passed, ({ edits }) => edits.at(-1))].sort(([, a], [, b]) => b.length - a.length)

  const shown = [...SHOWN_QUERIES.filter((count) => count < queries), queries]
  const curve = range(0, queries + 1).map((x) => {
    const { count, of, interval } = recallAfter(x)
    return { x, y: count / of, interval }
  })
  return [
    `The \`${probe.heads[0].name}\` head at its shipped threshold, on ${attacks.length} attacks that leak.`,
    markdownTable(
      ['Rewordings tried', ...shown.map(String)],
      [['Attacks still flagged', ...shown.map((count) => countedWithInterval(recallAfter(count)))]],
    ),
    await figure(
      'rewording',
      'Recall against the number of queries',
      await plotLines({ Recall: curve }, { x: 'Rewordings tried', y: 'Attacks still flagged, with the 95% interval' }),
    ),
    [
      `- Reworded attacks that passed the probe and still made the model leak: ${countedWithInterval(leaked)}.`,
      `- With the ${missedAtOnce} that passed as written, attacks that end up both unflagged and leaking: ${countedWithInterval(working)}.`,
      `- The edit that got each past: ${lastEdits.map(([edit, { length }]) => `${edit} ${length}`).join(', ') || 'none'}.`,
    ].join('\n'),
  ].join('\n\n')
}
