import { range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { hashJson } from '../../core/hash.js'
import { requireSameModel } from '../identity.js'
import { requireSameSite } from '../sites.js'
import {
  type ActivationFile,
  openActivationFile,
  type SaveActivationsOptions,
  writeActivationFile,
} from './activation-file.js'

function requireAlike(first: ActivationFile, other: ActivationFile): void {
  requireSameModel(first.header.model, other.header.model, [first.path, other.path])
  requireSameSite(first.header, other.header, [first.path, other.path])
  const traits = ({
    header: { runtime, layers, readouts, tokenLayers, segments, shard },
  }: ActivationFile): Record<string, string> => ({
    precision: runtime.precision,
    layers: layers.join(),
    'token layers': tokenLayers.join() || 'none',
    segments: segments ? `of ${segments.bytes} bytes (${hashJson(segments).slice(0, 8)})` : 'none',
    readouts: `${readouts.map(({ name }) => name)} (${hashJson(readouts).slice(0, 8)})`,
    shards: shard ? `${shard.count} of input ${shard.input.slice(0, 12)}` : 'none',
  })
  for (const [trait, value] of Object.entries(traits(first))) {
    const otherValue = traits(other)[trait]
    if (value !== otherValue)
      throw new TriplineError('mismatch', `${first.path} has ${trait} ${value}, but ${other.path} has ${otherValue}`)
  }
}

function requireEveryShardOnce(files: readonly ActivationFile[], count: number): void {
  for (const index of range(0, count)) {
    const holders = files.filter(({ header }) => header.shard?.index === index).map(({ path }) => path)
    const name = index === 0 ? `0/${count} (or ${count}/${count})` : `${index}/${count}`
    if (holders.length === 0) throw new TriplineError('bad-input', `shard ${name} is missing`)
    if (holders.length > 1)
      throw new TriplineError('bad-input', `shard ${name} is given more than once: ${holders.join(', ')}`)
  }
}

/** Joins all the shards of one extraction in the input's order, or whole files end to end. Returns the row count. */
export async function mergeActivations(
  paths: readonly string[],
  out: string,
  options: SaveActivationsOptions = {},
): Promise<number> {
  if (paths.length === 0) throw new TriplineError('bad-input', 'name at least one file to merge')
  const files = paths.map(openActivationFile)
  for (const file of files) requireAlike(files[0], file)
  const { shard, ...header } = files[0].header
  if (shard) requireEveryShardOnce(files, shard.count)

  const sources = files
    .flatMap((file) =>
      file.header.rows.map((info, row) => ({
        file,
        row,
        info,
        number: file.header.shard?.numbers[row] ?? 0,
      })),
    )
    .sort((a, b) => a.number - b.number)
  await writeActivationFile(
    out,
    { ...header, rows: sources.map(({ info }) => info) },
    (i) => sources[i].file.statesOf(sources[i].row),
    options,
  )
  return sources.length
}
