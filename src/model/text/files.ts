import { existsSync, readdirSync } from 'node:fs'
import { join, resolve, sep } from 'node:path'
import { text } from 'node:stream/consumers'
import { z } from 'zod'
import { TriplineError } from '../../core/errors.js'
import { isFolder, writeAtomically } from '../../core/files.js'
import { parseJson, validate } from '../../core/json.js'
import { HubUnreachable, hubHome, hubRequest, isOffline } from '../hub/client.js'
import { downloadFile } from '../hub/download.js'
import { cachedCommit } from '../hub/snapshot.js'
import { hubModel, type SourceOptions } from '../source.js'

const SETTINGS_FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json']
const USUAL_WEIGHTS = ['onnx/model.onnx', 'model.onnx', 'onnx/model_quantized.onnx', 'model_quantized.onnx']

const listingSchema = z.object({
  sha: z.string().regex(/^[0-9a-f]{40}$/),
  siblings: z.array(z.object({ rfilename: z.string() })),
})

export interface TextSourceOptions extends SourceOptions {
  /** The ONNX file, within the repository or folder. By default `model.onnx`, or else `model_quantized.onnx`. */
  file?: string
}

export interface TextModelFiles {
  folder: string
  /** Within the folder. */
  weights: string
}

/** All that the model needs among the files on offer, with its graph last. */
function neededFiles(model: string, offered: readonly string[], file: string | undefined): string[] {
  if (file?.endsWith('.safetensors')) {
    const lacking = [...SETTINGS_FILES, file].find((name) => !offered.includes(name))
    if (lacking) throw new TriplineError('unsupported', `${model} has no ${lacking}`)
    return [...SETTINGS_FILES, file]
  }
  const graphs = offered.filter((name) => name.endsWith('.onnx') && !name.split('/').includes('..'))
  const recipe = `\`pip install "optimum-onnx[onnxruntime]"\`, then \`optimum-cli export onnx --model ${model} FOLDER\``
  if (graphs.length === 0)
    throw new TriplineError('unsupported', `${model} has no ONNX file; make one with ${recipe}, and name FOLDER`)
  const choices = file ? [file] : graphs.length === 1 ? graphs : USUAL_WEIGHTS
  const weights = choices.find((name) => graphs.includes(name))
  if (!weights) throw new TriplineError('bad-input', `${model}: choose one of its ONNX files, ${graphs.join(', ')}`)
  const missing = SETTINGS_FILES.find((name) => !offered.includes(name))
  if (missing) throw new TriplineError('unsupported', `${model} has no ${missing}; make one with ${recipe}`)
  const external = [`${weights}_data`, `${weights}.data`].filter((name) => offered.includes(name))
  return [...SETTINGS_FILES, ...external, weights]
}

function inFolder(folder: string, model: string, file: string | undefined): TextModelFiles {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => name.replaceAll(sep, '/'))
  return { folder: resolve(folder), weights: neededFiles(model, names, file).at(-1) as string }
}

function repositoryOf(model: string): string {
  const cache = process.env.HF_HUB_CACHE || process.env.HUGGINGFACE_HUB_CACHE || join(hubHome(), 'hub')
  return join(cache, `models--${model.replace('/', '--')}`)
}

function fromCache(model: string, revision: string, file: string | undefined): TextModelFiles | undefined {
  const commit = cachedCommit(model, revision)
  try {
    return commit ? inFolder(join(repositoryOf(model), 'snapshots', commit), model, file) : undefined
  } catch {
    return undefined // absent, or fetched only in part
  }
}

async function fromHub(model: string, revision: string, options: TextSourceOptions): Promise<TextModelFiles> {
  if (isOffline()) throw new HubUnreachable('HF_HUB_OFFLINE is set')
  const path = `api/models/${model}/revision/${encodeURIComponent(revision)}`
  const { body } = await hubRequest({ model, path, what: 'its file list' })
  const list = `the file list of ${model}`
  const { sha: commit, siblings } = validate(listingSchema, parseJson(await text(body), list), list, 'download')
  const offered = siblings.map(({ rfilename }) => rfilename)
  const names = neededFiles(model, offered, options.file)
  const repository = repositoryOf(model)
  const folder = resolve(repository, 'snapshots', commit)
  for (const name of names)
    if (!existsSync(join(folder, name))) await downloadFile({ model, commit, name, repository }, options.onProgress)
  if (revision !== commit) await writeAtomically(join(repository, 'refs', revision), commit)
  return { folder, weights: names[names.length - 1] }
}

/** A folder as it is, or a hub model in the standard Hugging Face cache. Once there, it never touches the network. */
export async function findTextModel(name: string, options: TextSourceOptions): Promise<TextModelFiles> {
  if (isFolder(name)) return inFolder(name, name, options.file)
  const { model, revision } = hubModel(name, options.revision)
  if (!/^\w[\w./-]*$/.test(revision) || revision.includes('..'))
    throw new TriplineError('bad-input', 'a revision is a branch, tag or commit name')
  try {
    return fromCache(model, revision, options.file) ?? (await fromHub(model, revision, options))
  } catch (error) {
    if (error instanceof HubUnreachable)
      throw new TriplineError('download', `${model} is not in the cache, and ${error.message}`)
    throw error
  }
}
