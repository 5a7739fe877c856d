import { existsSync, readdirSync, statSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { z } from 'zod'
import { TriplineError } from '../core/errors.js'
import { isFolder, triplineCachePath } from '../core/files.js'
import { hashJson } from '../core/hash.js'
import { validate } from '../core/json.js'
import type { OnProgress } from '../core/progress.js'
import { adapterName } from './adapters.js'
import { requireCheckpointFiles } from './export/checkpoint-files.js'
import type { CheckpointSource } from './export/export.js'
import { isExport } from './export/manifest.js'
import { cachedCommit, downloadSnapshot, isHubId } from './hub/snapshot.js'
import { PRECISIONS, type Precision } from './precision.js'
import { recipeFor, recipes } from './recipes.js'

export interface SourceOptions {
  /** A branch, tag or commit. By default the commit in the model's recipe, or else `main`. */
  revision?: string
  onProgress?: OnProgress
}

export function hubModel(name: string, revision?: string): { model: string; revision: string } {
  if (/\.gguf$/i.test(name)) requireCheckpointFiles(name, [name])
  if (!isHubId(name) || existsSync(name)) {
    throw new TriplineError('bad-input', `${name} is neither a model's folder nor a hub id such as owner/name`)
  }
  const meant = recipes().find(({ model }) => model.toLowerCase().endsWith(`/${name.toLowerCase()}`))
  if (meant) throw new TriplineError('bad-input', `${name} lacks its owner; the hub id is ${meant.model}`)
  const recipe = recipeFor(name)
  return { model: recipe?.model ?? name, revision: revision ?? recipe?.revision ?? 'main' }
}

async function findCheckpoint(name: string, options: SourceOptions): Promise<CheckpointSource> {
  if (isFolder(name)) return { folder: name, model: basename(resolve(name)) }
  const { model, revision } = hubModel(name, options.revision)
  const { folder, commit } = await downloadSnapshot(model, revision, options.onProgress)
  return { folder, model, revision: commit }
}

/** The exporter is loaded only when there is something to export. */
const exporter = (): Promise<typeof import('./export/export.js')> => import('./export/export.js')

export interface ExportOptions extends SourceOptions {
  out: string
  /** int8 by default. */
  precision?: Precision
  /** Folders of PEFT LoRA adapters to carry along, by name. The weights stay those of the base model. */
  adapters?: Record<string, string>
}

/** Writes an ONNX export of a hub model or a checkpoint folder. On any failure, `out` is left as it was. */
export async function exportModel(name: string, { out, precision = 'int8', ...options }: ExportOptions): Promise<void> {
  if (!PRECISIONS.includes(precision))
    throw new TriplineError('bad-input', `precision must be one of ${PRECISIONS.join(', ')}`)
  if (isExport(name))
    throw new TriplineError('bad-input', `${name} is an export already; name the checkpoint that it came from`)
  const adapters = validate(z.record(adapterName, z.string()).optional(), options.adapters, 'adapters')
  const source = await findCheckpoint(name, options)
  await (await exporter()).exportCheckpoint(source, {
    out,
    precision,
    adapters,
    replace: true,
    onProgress: options.onProgress,
  })
}

/** Changes whenever a file in the folder does. */
function folderVersion(folder: string): string {
  const files = readdirSync(folder).filter((name) => /\.(safetensors|json|jinja)$/.test(name))
  const stamps = files.sort().map((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false })
    return [name, stats?.size, stats?.mtimeMs]
  })
  return hashJson([resolve(folder), stamps])
}

/** The folder of a model's export in the user's cache, made first if it is not there. */
export async function cachedExport(name: string, precision: Precision, options: SourceOptions): Promise<string> {
  const folderFor = (model: string, version: string): string =>
    triplineCachePath('exports', model.replace('/', '--'), `${version.slice(0, 12)}-${precision}`)
  if (!isFolder(name)) {
    // Once exported, a model neither touches the network nor changes under the probes that are bound to it.
    const { model, revision } = hubModel(name, options.revision)
    const commit = cachedCommit(model, revision)
    if (commit && isExport(folderFor(model, commit))) return folderFor(model, commit)
  }
  const source = await findCheckpoint(name, options)
  const out = folderFor(source.model, source.revision ?? folderVersion(source.folder))
  if (!isExport(out))
    await (await exporter()).exportCheckpoint(source, {
      out,
      precision,
      replace: false,
      onProgress: options.onProgress,
    })
  return out
}
