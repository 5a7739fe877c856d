import { createReadStream, existsSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { formatJson, stamp } from '../../core/artifact.js'
import type { OnProgress } from '../../core/progress.js'
import { exportedFiles, peftFiles, readAdapter } from '../adapters.js'
import { wholeGraph } from '../graph/graphs.js'
import type { Precision } from '../precision.js'
import { TOKENIZER_FILES } from '../prompt/tokenizer-files.js'
import { openCheckpoint } from './checkpoint.js'
import { planLayout } from './layout.js'
import { EXPORT_FORMAT, GRAPH_FILE, MANIFEST_FILE, type Manifest, WEIGHTS_FILE } from './manifest.js'
import { stageExport } from './staging.js'
import { writeWeights } from './weights.js'

export interface CheckpointSource {
  folder: string
  model: string
  revision?: string
}

interface Destination {
  out: string
  precision: Precision
  replace: boolean
  adapters?: Record<string, string>
  onProgress?: OnProgress
}

export async function exportCheckpoint(
  source: CheckpointSource,
  { out, precision, replace, adapters = {}, onProgress }: Destination,
): Promise<void> {
  const checkpoint = await openCheckpoint(source.folder)
  const { architecture, endTokens } = checkpoint
  const layout = planLayout(architecture, precision)
  const names = Object.keys(adapters)
  for (const name of names) await readAdapter(peftFiles(adapters[name]), architecture) // fails before the long part
  await stageExport({ folder: out, bytes: layout.weightsBytes, replace }, async (draft) => {
    const manifest: Manifest = {
      model: source.model,
      revision: source.revision,
      checkpoint: await writeWeights(join(draft, WEIGHTS_FILE), checkpoint, layout, onProgress),
      precision,
      architecture,
      endTokens,
      ...layout,
      ...(names.length > 0 && { adapters: names }),
    }
    for (const name of names) {
      const [from, to] = [peftFiles(adapters[name]), exportedFiles(draft, name)]
      // A plain copy would keep PEFT's mode of 0600, and lock out the user that serves the export.
      for (const file of ['config', 'weights'] as const) await writeFile(to[file], createReadStream(from[file]))
    }
    for (const name of TOKENIZER_FILES.filter((file) => existsSync(join(source.folder, file)))) {
      await writeFile(join(draft, name), await readFile(join(source.folder, name)))
    }
    await writeFile(join(draft, GRAPH_FILE), wholeGraph(manifest))
    const version = architecture.features ? EXPORT_FORMAT.version : 1
    await writeFile(join(draft, MANIFEST_FILE), formatJson(stamp({ ...EXPORT_FORMAT, version }, manifest)))
  })
}
