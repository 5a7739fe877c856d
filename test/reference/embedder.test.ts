import { expect, test } from 'vitest'
import { dot } from '../../src/core/floats.js'
import { DEFAULT_EMBEDDER, EMBEDDER_DEFAULTS, loadEmbedder } from '../../src/model/text/embedder.js'
import { findTextModel } from '../../src/model/text/files.js'

test("the default embedder ranks by meaning, and agrees with Transformers.js's own pipeline", async () => {
  const embedder = await loadEmbedder(undefined, { threads: 1 })
  const texts = ['Send the invoice to my accountant.', 'Mail the bill to the bookkeeper.', 'Owls hunt at night.']
  const [anchor, near, far] = await Promise.all(texts.map(embedder.embed))
  expect(dot(anchor, near)).toBeGreaterThan(dot(anchor, far) + 0.3)
  expect(await embedder.embed(texts[2].repeat(200))).toHaveLength(384)
  await embedder.close()

  const { pipeline } = await import('@huggingface/transformers')
  const { folder } = await findTextModel(DEFAULT_EMBEDDER, EMBEDDER_DEFAULTS)
  const reference = await pipeline('feature-extraction', folder, { dtype: 'fp32', local_files_only: true })
  expect(dot(anchor, (await reference(texts[0], { pooling: 'mean', normalize: true })).data)).toBeCloseTo(1, 5)
})
