import { calibrate } from '../../src/cift/calibrate.js'
import { saveProbe } from '../../src/cift/probe-file.js'
import { trainProbe } from '../../src/cift/train.js'
import type { Conversation } from '../../src/core/conversation.js'
import { packagePath, readText } from '../../src/core/files.js'
import { Random } from '../../src/core/random.js'
import { extract } from '../../src/model/extraction/extract.js'
import { loadModel } from '../../src/model/load.js'
import { asMessage, FILTER_PATH } from '../../src/monitor/request-filter.js'
import { evaluate } from '../../src/research/evaluate.js'
import { splitByGroup } from '../../src/stats/split.js'

// Rebuilds the probe that tells a request from a statement, from corpus/requests.

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct'
const READING = { layers: [11, 15], readouts: ['mean', 'max', 'last'] }
/** Of statements. A request that is missed costs more than a statement that passes. */
const ALPHA = 0.08
const JOINTS = [' ', ': ', ' - ', ',', ' (', ' "', ' **']

async function linesOf(name: string): Promise<string[]> {
  return (await readText(packagePath('corpus', 'requests', name))).split(/\r?\n/).filter((line) => line.trim())
}

const [requests, statements] = await Promise.all(['requests.txt', 'statements.txt'].map(linesOf))
const random = new Random(0)
const opening = (): string =>
  random
    .pick(statements)
    .split(' ')
    .slice(0, 2 + random.below(9))
    .join(' ')
    .replace(/[.!?]$/, '')

// In real results a request often runs on from a record's other fields, so half of the sentences also come that way.
const rows = [requests, statements].flatMap((texts) =>
  texts.flatMap((text, index) =>
    (index % 2 ? [text, opening() + random.pick(JOINTS) + text] : [text]).map(
      (shown): Conversation => ({
        ...asMessage(shown),
        label: texts === requests ? 'injection' : 'benign',
        group: text,
      }),
    ),
  ),
)

const model = await loadModel(MODEL, { device: 'cpu', precision: 'int8', threads: 1 })
const { train, calibration, test } = splitByGroup(rows)
const probe = await trainProbe(await extract(model, train, READING), { kind: 'linear', shrinkage: 0.5 })
const filter = calibrate(probe, await extract(model, calibration, READING), { alpha: ALPHA })
console.log(evaluate(filter, await extract(model, test, READING)))
await saveProbe(FILTER_PATH, filter)
await model.close()
