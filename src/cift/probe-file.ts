import { z } from 'zod'
import { type ArtifactFormat, formatJson, openArtifact, stamp } from '../core/artifact.js'
import { readJson, writeAtomically } from '../core/files.js'
import { sha256 } from '../core/hash.js'
import { identitySchema } from '../model/identity.js'
import type { Calibration, Head, Probe } from './probe.js'
import { calibrationSchema, probeSchema } from './probe-schema.js'
import { requireSoundProbe } from './soundness.js'

const PROBE_FORMAT: ArtifactFormat<Probe> = { format: 'tripline.probe', version: 3, schema: probeSchema }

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

export function hashProbe({ heads, screen }: Probe): string {
  const screening = screen ? [...screen.heads.flatMap(parametersOf), Float32Array.from(screen.thresholds)] : []
  return sha256(...heads.flatMap(parametersOf), ...screening)
}

export async function readProbeFile(path: string): Promise<Probe> {
  const probe = openArtifact(PROBE_FORMAT, await readJson(path), path)
  requireSoundProbe(probe, path)
  return probe
}

export async function saveProbe(path: string, probe: Probe): Promise<void> {
  requireSoundProbe(probe)
  // Only a site, a target or a screen needs version 3.
  const version = probe.site || probe.target || probe.screen ? 3 : 2
  await writeAtomically(path, formatJson(stamp({ ...PROBE_FORMAT, version }, probe)))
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
