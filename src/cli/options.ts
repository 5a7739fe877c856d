import { type Command, InvalidArgumentError, Option } from 'commander'
import { LABELS, type Label } from '../core/conversation.js'
import { DEVICES, type Device, PRECISIONS, type Precision } from '../model/precision.js'
import type { ReadOptions } from '../model/readouts.js'
import { SITES, type Site } from '../model/sites.js'
import { DETECTORS, USUAL_DETECTORS } from '../monitor/settings.js'
import { BACKENDS } from '../stats/backend.js'

export interface RunFlags {
  model?: string
  revision?: string
  device?: Device
  precision?: Precision
  threads?: number
}

export const MODEL_HELP = 'a hub id, a checkpoint folder or an export'

export function choice(flags: string, description: string, values: readonly string[]): Option {
  return new Option(flags, description).choices(values).argParser((text) => {
    if (values.includes(text.toLowerCase())) return text.toLowerCase()
    throw new InvalidArgumentError(`Choose from ${values.join(', ')}.`)
  })
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text)
    throw new InvalidArgumentError(`Expected a whole number from ${least}.`)
  }
}

export function positiveNumber(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text)
  throw new InvalidArgumentError('Expected a number above 0.')
}

export function fraction(text: string): number {
  if (Number(text) > 0 && Number(text) < 1) return Number(text)
  throw new InvalidArgumentError('Expected a number between 0 and 1, such as 0.01.')
}

export const list = (text: string): string[] => text.split(',').map((item) => item.trim())

/** Parses comma-separated names, in any letter case. `hint` ends the error. */
export function someOf<T extends string>(known: readonly T[], hint = ''): (text: string) => T[] {
  return (text) => {
    const names = list(text.toLowerCase()) as T[]
    if (names.every((name) => known.includes(name))) return names
    throw new InvalidArgumentError(`Choose from ${known.join(', ')}${hint}.`)
  }
}

export const detectorsOption = (usual = USUAL_DETECTORS.join(','), shown: readonly string[] = DETECTORS): Option =>
  new Option('--detectors <names>', `some of ${shown.join(', ')} (default: ${usual})`).argParser(someOf(DETECTORS))

function labelMap(text: string): Record<string, Label> {
  const pairs = list(text.toLowerCase()).map((pair) => pair.split('=').map((side) => side.trim()))
  if (pairs.every((pair) => pair.length === 2 && LABELS.some((label) => label === pair[1])))
    return Object.fromEntries(pairs)
  throw new InvalidArgumentError(`Expected pairs such as 0=benign,1=injection, with ${LABELS.join(', ')} on the right.`)
}

export const labelsOption = (): Option =>
  new Option('--labels <pairs>', 'what your own labels mean, such as 0=benign,1=injection').argParser(labelMap)

function columnMap(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = list(text).map((pair) => pair.split('=').map((side) => side.trim()))
  if (pairs.every((pair) => pair.length === 2 && pair.every(Boolean)))
    return { ...earlier, ...Object.fromEntries(pairs) }
  throw new InvalidArgumentError(
    "Expected pairs of a field and your column's name, such as prompt=question,label=topic.",
  )
}

export const columnsOption = (): Option =>
  new Option('--columns <pairs>', 'the column that holds each field, such as prompt=question,label=topic').argParser(
    columnMap,
  )

export const siteOption = (): Option =>
  choice(
    '--site <name>',
    "where to read in each block (default: block, the block's output)",
    SITES.filter((site) => site !== 'pattern'),
  )

export const backendOption = (): Option =>
  choice('--backend <name>', 'of TensorFlow.js; tensorflow needs @tensorflow/tfjs-node-gpu', BACKENDS).default('auto')

export const revisionOption = (): Option =>
  new Option('--revision <name>', "a hub branch, tag or commit (default: the recipe's, or main)")

/** The flags of every command that runs a model. */
export function addRunOptions(command: Command): Command {
  return command
    .addOption(revisionOption())
    .addOption(choice('--device <name>', 'auto, the default, takes CUDA if it works and else the CPU', DEVICES))
    .addOption(choice('--precision <name>', 'by default int8 on the CPU and fp16 on a GPU', PRECISIONS))
    .option('--threads <n>', 'CPU threads (default: all cores)', wholeNumber(1))
}

export interface ReadingFlags {
  site?: Site
  layers?: string
  readout?: string[]
  tokenLayers?: string
}

export function addReadingOptions(
  command: Command,
  defaults: { layers: string; readout: string; tokenLayers: string },
): Command {
  return command
    .option(
      '--layers <choice>',
      `all, last-quarter, middle, middle-pair, or block numbers from 0 such as 3,5,8-11 (default: ${defaults.layers})`,
    )
    .option(
      '--readout <names>',
      `one or more of paper, last, last4, mean, max, change, question (default: ${defaults.readout})`,
      list,
    )
    .option(
      '--token-layers <choice>',
      `layers at which every token of the newest input is kept (default: ${defaults.tokenLayers})`,
    )
}

/** The flags that were given, over `usual`. */
export function readingFrom(flags: ReadingFlags, usual: ReadOptions = {}): ReadOptions {
  const { site = usual.site, layers, readout, tokenLayers } = flags
  // Segments give single tokens alone, so their layers are the token layers. A pooled readout is of a whole prompt.
  if (usual.segments && !readout)
    return { site, segments: usual.segments, tokenLayers: tokenLayers ?? layers ?? usual.tokenLayers }
  return {
    site,
    layers: layers ?? usual.layers,
    readouts: readout ?? usual.readouts,
    tokenLayers: tokenLayers ?? usual.tokenLayers,
  }
}
