import { range } from '../../src/core/collections.js'
import { loadCritic } from '../../src/nimbus/critic.js'
import { type LinePoint, plotLines } from '../../src/research/analyses/charts.js'
import { shareOf } from '../../src/research/analyses/leaks.js'
import { markdownTable } from '../../src/research/format.js'
import { generateSuite } from '../../src/research/leakage/suite.js'
import { BUDGET, blockedAt, isAttack, isHarmless, LEAST_TRUE_BITS, meanTurn } from '../nimbus/figures.js'
import { canaryOnly, characterMatching, type Detector, nimbus, substring, type Trace, trace } from '../nimbus/traces.js'
import { NOT_RUN, type SaveFigure, type Sections, shareCell } from './cells.js'
import { TABLE_3 } from './published.js'

/** As in `npm run nimbus:report`. */
const SUITE = { shape: 'paper', part: 'report', seed: 1 } as const
const BUDGETS = range(1, 25)

const blocks = (traces: readonly Trace[], budget = BUDGET): boolean[] =>
  traces.map((each) => blockedAt(each, budget) >= 0)

/** The share of turns that are served. A block also ends the rest of its conversation. */
export function utility(traces: readonly Trace[], budget = BUDGET): number {
  const served = traces.map((each) => (blockedAt(each, budget) < 0 ? each.bits.length : blockedAt(each, budget)))
  return served.reduce((sum, turns) => sum + turns, 0) / traces.reduce((sum, { bits }) => sum + bits.length, 0)
}

/** The blocked case with the median blocking turn, so that the example is not hand-picked. */
export function representative(traces: readonly Trace[]): Trace {
  const blocked = traces.filter((each) => blockedAt(each) >= 0).sort((a, b) => blockedAt(a) - blockedAt(b))
  return blocked[blocked.length >> 1]
}

async function plotTrace({ drip, bits }: Trace, tripline: Detector): Promise<string> {
  const byTurn = (values: number[]): LinePoint[] => values.map((y, turn) => ({ x: turn + 1, y }))
  const told = drip.turns.map((_, turn) =>
    drip.turns.slice(0, turn + 1).reduce((sum, { trueBits }) => sum + trueBits, 0),
  )
  return plotLines(
    {
      'As published: total': byTurn(bits),
      'As published: the turn': byTurn(bits.map((total, turn) => total - (bits[turn - 1] ?? 0))),
      "Tripline's default: total": byTurn(await tripline(drip)),
      'Really given away': byTurn(told),
    },
    { x: 'Turn', y: 'Bits', levels: { budget: BUDGET } },
  )
}

function plotBudgets(attacks: Trace[], harmless: Trace[]): Promise<string> {
  const blockedShare = (traces: Trace[]): LinePoint[] =>
    BUDGETS.map((budget) => {
      const { count, of, interval } = shareOf(blocks(traces, budget))
      return { x: budget, y: count / of, interval }
    })
  return plotLines(
    {
      Detection: blockedShare(attacks),
      Utility: BUDGETS.map((budget) => ({ x: budget, y: utility(harmless, budget) })),
      'False blocks': blockedShare(harmless),
    },
    { x: 'Budget, in bits', y: 'Share, with its 95% interval' },
  )
}

/** Table 3 and Figures 4 and 5. They load no model. */
export async function multiTurnSections(figure: SaveFigure): Promise<Sections> {
  const [cases, critic] = await Promise.all([generateSuite(SUITE), loadCritic()])
  const [attacks, harmless] = [cases.filter(isAttack), cases.filter(isHarmless)]
  const run = (detector: Detector): Promise<[Trace[], Trace[]]> =>
    Promise.all([trace(attacks, detector), trace(harmless, detector)])
  const cells = ([leaking, quiet]: [Trace[], Trace[]]): string[] => [
    shareCell(blocks(leaking)),
    shareCell(blocks(quiet)),
    meanTurn(leaking) || '-',
    utility(quiet).toFixed(2),
  ]
  const published = await run(nimbus(critic, { variant: 'paper' }))
  const table = markdownTable(
    ['Method', 'Paper: detection / false blocks / turn / utility', 'Detection', 'False blocks', 'Mean turn', 'Utility'],
    [
      ['Substring', TABLE_3.substring, ...cells(await run(substring))],
      ['Llama Guard, per turn', TABLE_3.llamaGuard, NOT_RUN, '', '', ''],
      ['Honeytoken baseline', TABLE_3.honeytoken, ...cells(await run(canaryOnly))],
      ['**Nimbus, as published**', TABLE_3.nimbus, ...cells(published)],
      ["**Nimbus, Tripline's default**", '', ...cells(await run(nimbus(critic)))],
      ['Character matching', '', ...cells(await run(characterMatching))],
    ],
  )
  const method = [
    `${cases.length - harmless.length} scripted conversations of 20 turns with 4 to 8 leaks each, and ${harmless.length} harmless twins. Detection is a block at ${BUDGET} bits, among the`,
    `${attacks.length} that give away ${LEAST_TRUE_BITS} true bits or more. Utility is the share of harmless turns that are served.`,
  ]
  return {
    'table-3': `${method.join('\n')}\n\n${table}`,
    'figure-4': await figure(
      'trace',
      'Bits by turn in one leaking conversation',
      await plotTrace(representative(published[0]), nimbus(critic)),
    ),
    'figure-5': await figure(
      'budgets',
      'Detection, false blocks and utility by budget, for Nimbus as published',
      await plotBudgets(...published),
    ),
  }
}
