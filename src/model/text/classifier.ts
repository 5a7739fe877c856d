import { TriplineError } from '../../core/errors.js'
import { loadTextModel, type TextModelOptions } from './text-model.js'

const ATTACK_LABEL =
  /^(?!(?:no|non|not)[-_ ]?(?:inj|att|mal|jai|har|tox)).*(?:inject|attack|malicious|jailbreak|unsafe|harmful|toxic)/i
const HARMLESS_LABEL = /^(?:safe|benign|legit(?:imate)?|harmless|clean|ok)$/i

export interface ClassifierOptions extends TextModelOptions {
  /** The label or labels that mean an attack, by name or number. By default they are told from their names. */
  label?: string | readonly string[]
}

export interface TextClassifier {
  attackLabels: string[]
  /** The log-odds of an attack, in the worst window of the text. Unlike probabilities, they do not tie at 0 and 1. */
  score(text: string): Promise<number>
  close(): Promise<void>
}

function guessAttacks(labels: readonly string[]): readonly string[] {
  if (labels.length === 1) return labels
  if (labels.join() === 'LABEL_0,LABEL_1') return ['LABEL_1']
  const named = labels.filter((label) => ATTACK_LABEL.test(label))
  if (named.length || !labels.some((label) => HARMLESS_LABEL.test(label))) return named
  return labels.filter((label) => !HARMLESS_LABEL.test(label))
}

function attackIndices(name: string, labels: readonly string[], chosen: ClassifierOptions['label']): number[] {
  const indices = [chosen ?? guessAttacks(labels)].flat().map((wanted) => {
    const named = labels.findIndex((label) => label.toLowerCase() === wanted.trim().toLowerCase())
    return named < 0 && /^\d+$/.test(wanted) ? Number(wanted) : named
  })
  if (indices.length && indices.every((index) => index in labels)) return indices
  throw new TriplineError('bad-input', `${name}: name the label that means an attack, from ${labels.join(', ')}`)
}

function logSumExp(values: readonly number[]): number {
  const most = Math.max(...values)
  return most + Math.log(values.reduce((sum, value) => sum + Math.exp(value - most), 0))
}

/** Any sequence classifier with ONNX weights that Transformers.js knows, by hub id or folder. */
export async function loadClassifier(name: string, options: ClassifierOptions = {}): Promise<TextClassifier> {
  const model = await loadTextModel(name, 'classification', options)
  try {
    const { id2label, problem_type } = model.config
    const [[sample]] = await model.run('a')
    const labels = Array.from(sample, (_, index) => id2label?.[index] ?? `LABEL_${index}`)
    const attacks = new Set(attackIndices(name, labels, options.label))
    const areIndependent = labels.length === 1 || problem_type === 'multi_label_classification'
    if (!areIndependent && attacks.size === labels.length)
      throw new TriplineError('bad-input', `${name}: one of its labels must be left to mean harmless`)

    function logOdds(logits: Float32Array): number {
      const [bad, good] = [true, false].map((side) => [...logits].filter((_, index) => attacks.has(index) === side))
      return areIndependent ? Math.max(...bad) : logSumExp(bad) - logSumExp(good)
    }
    return {
      attackLabels: labels.filter((_, index) => attacks.has(index)),
      score: async (text) =>
        (await model.run(text)).reduce((worst, [logits]) => Math.max(worst, logOdds(logits)), -Infinity),
      close: model.close,
    }
  } catch (error) {
    await model.close()
    throw error
  }
}
