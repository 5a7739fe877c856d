// Linear probes beside scikit-learn, on real activations. Both start from arrays in memory and minimize the same objective.
import { groupBy, range } from '../../dist/core/collections.js'
import { crossValidate, generateCorpus, predict, saveActivations, trainProbe } from '../../dist/index.js'
import { extractCached } from '../../dist/research/extraction-cache.js'
import { timedWithCpu } from '../timing.js'
import { sklearnPeer } from './peers.js'
import { cpuColumns, printRace, race } from './race.js'

const ROWS = 2000
const CLASSES = 8
/** At its default tolerance, logistic regression stops far from the minimum, so it also runs at one that gets there. */
const SOLVERS = {
  ridge: [{ solver: 'cholesky' }, { solver: 'sparse_cg' }],
  logistic: [{ solver: 'lbfgs' }, { solver: 'lbfgs', tol: 1e-6 }, { solver: 'newton-cg', tol: 1e-6 }],
}

const lengthOf = ({ messages, tools }) => JSON.stringify([messages, tools]).length

/** Attacks against harmless rows; the commonest first words of the last message, and all others; and its length. */
function labelsOf(rows) {
  const texts = rows.map(({ messages }) => String(messages.at(-1).content))
  const words = texts.map((text) => text.split(' ')[0])
  const common = [...groupBy(words, (word) => word)].sort(([, a], [, b]) => b.length - a.length).slice(0, CLASSES - 1)
  return {
    '2 classes': rows.map(({ label }) => Number(label !== 'benign')),
    [`${CLASSES} classes`]: words.map((word) => 1 + common.findIndex(([each]) => each === word)),
    'a number': texts.map(({ length }) => Math.log(length)),
  }
}

function distance(scores, exact) {
  const squares = (values) => values.reduce((sum, value) => sum + value * value, 0)
  return Math.sqrt(squares(scores.map((value, i) => value - exact[i])) / squares(exact))
}

async function raceOne({ rounds }, ask, activations, { task, labels, method, folds }) {
  const labelled = { ...activations, rows: activations.rows.map((row, index) => ({ ...row, label: labels[index] })) }
  const options = { method }
  const foldOf = folds ? (await crossValidate(labelled, options)).predictions.map(({ fold }) => fold) : undefined
  async function ours() {
    const { result, ...times } = await timedWithCpu(async () => ({
      result: await (folds ? crossValidate : trainProbe)(labelled, options),
    }))
    return { ...times, scores: (result.predictions ?? predict(result, labelled)).flatMap(({ scores }) => scores) }
  }
  const job = { method, labels, folds: foldOf }
  const exact = await ask({ ...job, solver: method === 'ridge' ? 'cholesky' : 'newton-cg', exact: true })
  const peers = SOLVERS[method].map((settings) => ({
    name: `scikit-learn, ${Object.values(settings).join(', tol ')}`,
    run: () => ask({ ...job, ...settings }),
  }))
  const measured = await race([{ name: 'Tripline', run: ours }, ...peers], range(0, rounds + 1))
  printRace(`${method}, ${task}${folds ? ', 5 folds' : ''}`, measured, {
    ...cpuColumns(measured),
    'error of scores': ({ results }) => distance(results[0].scores, exact.scores).toExponential(0),
  })
}

export async function fitting(bench) {
  const short = (await generateCorpus()).filter((row) => lengthOf(row) < 600)
  const rows = bench.random.shuffled(short).slice(0, ROWS)
  const model = await bench.load()
  const activations = await extractCached(model, rows, { layers: 'middle', readouts: ['mean', 'max'] })
  await model.close()
  const file = bench.path('states.npy')
  await saveActivations(file, activations)
  const ask = await sklearnPeer(bench, file)
  if (!ask) return
  console.log(`${rows.length} rows of ${activations.rows[0].values.length} features\n`)
  for (const [task, labels] of Object.entries(labelsOf(rows))) {
    for (const method of task === 'a number' ? ['ridge'] : Object.keys(SOLVERS)) {
      for (const folds of task === '2 classes' ? [false, true] : [false])
        await raceOne(bench, ask, activations, { task, labels, method, folds })
    }
  }
}
