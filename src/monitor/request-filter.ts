import { calibrationFor } from '../cift/probe.js'
import { scorer } from '../cift/score.js'
import { loadProbe } from '../cift/shipped.js'
import type { Conversation } from '../core/conversation.js'
import { packagePath } from '../core/files.js'
import type { RequestFilter } from '../guards/request-reader.js'
import { type LoadOptions, loadModel } from '../model/load.js'

export const FILTER_PATH = packagePath('probes', 'requests.json')

export const asMessage = (sentence: string): Conversation => ({
  messages: [
    { role: 'system', content: '' },
    { role: 'user', content: sentence },
  ],
})

/**
 * A linear probe on a very small model's states. Prompted with the question, a model ten times the size does not
 * recognize requests.
 */
export async function loadRequestFilter({ threads, onProgress, load }: LoadOptions = {}): Promise<RequestFilter> {
  const probe = await loadProbe(FILTER_PATH)
  const [{ threshold }] = calibrationFor(probe, 'int8').heads
  const { name, revision } = probe.model
  const model = await loadModel(name, {
    revision,
    device: 'cpu',
    precision: 'int8',
    prefixCacheMegabytes: 0,
    threads,
    onProgress,
    load,
  })
  const scoresOf = scorer(probe, { ...probe, model: model.identity })
  const { layers, readouts } = probe
  return {
    async strengthOf(sentence) {
      const [score] = scoresOf(await model.read(asMessage(sentence), { layers, readouts }))
      return score > threshold ? Math.min(1, Math.max(0, score)) : undefined
    },
    close: () => model.close(),
  }
}
