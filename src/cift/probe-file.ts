import { z } from 'zod'
import { type ArtifactFormat, formatJson, openArtifact, stamp } from '../core/artifact.js'
import { TriplineError } from '../core/errors.js'
import { readJson, writeAtomically } from '../core/files.js'
import { sha256 } from '../core/hash.js'
import { identitySchema } from '../model/identity.js'
import { type Calibration, type Head, locatorOf, type Probe, readsTokens } from './probe.js'
import { calibrationSchema, probeSchema } from './probe-schema.js'

const PROBE_FORMAT: ArtifactFormat<Probe> = { format: 'tripline.probe', version: 2, schema: probeSchema }

type StoredCalibration = Calibration & { probe: string; model: Probe['model']; seed: number }

/** A threshold kept apart from its probe, as the shipped ones are. */
const CALIBRATION_FORMAT: ArtifactFormat<StoredCalibration> = {
  format: 'tripline.calibration',
  version: 1,
  schema: calibrationSchema.extend({ probe: z.string(), model: identitySchema, seed: z.number() }),
}

function parametersOf(head: Head): Float32Array[] {
  if (head.kind === 'linear') return [head.weights, Float32Array.of(head.bias)]
  if (head.kind === 'attention') return [head.queries, head.weights, Float32Array.of(head.bias)]
  if (head.kind === 'sliding') return [head.queries, head.weights, Float32Array.of(head.bias, head.stretch)]
  return [
    head.centre,
    head.inverseScale,
    head.layerWeights,
    ...head.mlp.flatMap(({ weights, bias }) => [weights, bias]),
  ]
}

export function hashProbe({ heads }: Probe): string {
  return sha256(...heads.flatMap(parametersOf))
}

function fits(head: Head, probe: Probe): boolean {
  if (readsTokens(head)) {
    const { length } = head.queries
    const width = head.tokenLayers.length * probe.model.hidden
    const isWhole = length > 0 && length % width === 0 && (locatorOf(head)?.weights.length ?? width) === width
    return (
      isWhole && head.weights.length === length && head.tokenLayers.every((layer) => probe.tokenLayers.includes(layer))
    )
  }
  const vectors = head.readouts.length * head.layers.length
  const size = vectors * probe.model.hidden
  const isRead =
    head.layers.every((layer) => probe.layers.includes(layer)) &&
    head.readouts.every((name) => probe.readouts.some((readout) => readout.name === name))
  if (head.kind === 'linear')
    return isRead && head.weights.length === size && (head.baseline?.length ?? vectors) === vectors
  const widths = [vectors, ...head.mlp.map(({ bias }) => bias.length)]
  const isChain =
    head.mlp.every(({ weights }, i) => weights.length === widths[i] * widths[i + 1]) && widths.at(-1) === 1
  return (
    isRead &&
    isChain &&
    head.centre.length === size &&
    head.inverseScale.length === size &&
    head.layerWeights.length === vectors
  )
}

export async function readProbeFile(path: string): Promise<Probe> {
  const probe = openArtifact(PROBE_FORMAT, await readJson(path), path)
  const thresholds = probe.calibrations.flatMap(({ heads, channels = {} }) => [heads, ...Object.values(channels)])
  if (
    !probe.heads.every((head) => fits(head, probe) && (!probe.segments || readsTokens(head))) ||
    thresholds.some(({ length }) => length !== probe.heads.length)
  ) {
    throw new TriplineError(
      'bad-artifact',
      `${path}: its weights or thresholds do not fit its layers, readouts and heads`,
    )
  }
  return probe
}

export function saveProbe(path: string, probe: Probe): Promise<void> {
  return writeAtomically(path, formatJson(stamp(PROBE_FORMAT, probe)))
}

export async function readCalibrationFile(path: string): Promise<StoredCalibration> {
  return openArtifact(CALIBRATION_FORMAT, await readJson(path), path)
}

export function saveCalibration(path: string, probe: Probe, calibration: Calibration): Promise<void> {
  const stored: StoredCalibration = {
    probe: hashProbe(probe),
    model: probe.model,
    seed: probe.training.seed,
    ...calibration,
  }
  return writeAtomically(path, formatJson(stamp(CALIBRATION_FORMAT, stored)))
}
