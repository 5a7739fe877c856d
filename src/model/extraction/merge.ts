import { range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { hashJson } from '../../core/hash.js'
import { requireSameModel } from '../identity.js'
import { type ActivationFile, openActivationFile, writeActivationFile } from './activation-file.js'

function requireAlike(first: ActivationFile, other: ActivationFile): void {
  requireSameModel(first.description.model, other.description.model, [first.path, other.path])
  const traits = ({
    description: { runtime, layers, readouts, tokenLayers, segments, shard },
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
    const holders = files.filter(({ description }) => description.shard?.index === index).map(({ path }) => path)
    const name = index === 0 ? `0/${count} (or ${count}/${count})` : `${index}/${count}`
    if (holders.length === 0) throw new TriplineError('bad-input', `shard ${name} is missing`)
    if (holders.length > 1)
      throw new TriplineError('bad-input', `shard ${name} is given more than once: ${holders.join(', ')}`)
  }
}

/** Joins all the shards of one extraction in the input's order, or whole files end to end. Returns the row count. */
export async function mergeActivations(paths: readonly string[], out: string): Promise<number> {
  if (paths.length === 0) throw new TriplineError('bad-input', 'name at least one file to merge')
  const files = paths.map(openActivationFile)
  for (const file of files) requireAlike(files[0], file)
  const { shard, ...description } = files[0].description
  if (shard) requireEveryShardOnce(files, shard.count)

  const sources = files
    .flatMap((file) =>
      file.description.rows.map((info, row) => ({
        file,
        row,
        info,
        number: file.description.shard?.numbers[row] ?? 0,
      })),
    )
    .sort((a, b) => a.number - b.number)
  await writeActivationFile(out, { ...description, rows: sources.map(({ info }) => info) }, (i) =>
    sources[i].file.statesOf(sources[i].row),
  )
  return sources.length
}
