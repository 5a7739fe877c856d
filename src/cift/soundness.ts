import { TriplineError } from '../core/errors.js'
import { widthOf } from '../model/activations.js'
import { type Head, locatorOf, type Probe, readsTokens, type Screen, type TokenHead } from './probe.js'
import { screenProbe } from './screen.js'

function tokenHeadFault(head: TokenHead, probe: Probe): string | undefined {
  const width = head.tokenLayers.length * widthOf(probe)
  const { length } = head.queries
  if (!head.tokenLayers.every((layer) => probe.tokenLayers.includes(layer)))
    return `reads tokens at layers ${head.tokenLayers}, but the probe keeps them at ${probe.tokenLayers.join() || 'none'}`
  if (length === 0 || length % width || head.weights.length !== length)
    return `has ${head.weights.length} weights and ${length} queries for pools of ${width} features`
  const located = locatorOf(head)?.weights.length ?? width
  return located === width ? undefined : `has ${located} locator weights for ${width} features`
}

function headFault(head: Head, probe: Probe): string | undefined {
  if (readsTokens(head)) return tokenHeadFault(head, probe)
  const names = probe.readouts.map(({ name }) => name)
  const isRead =
    head.layers.every((layer) => probe.layers.includes(layer)) && head.readouts.every((name) => names.includes(name))
  if (!isRead || probe.segments) return `reads ${head.readouts} at layers ${head.layers}, which the probe does not keep`
  const vectors = head.readouts.length * head.layers.length
  const size = vectors * widthOf(probe)
  const wrong = (head.kind === 'linear' ? [head.weights] : [head.centre, head.inverseScale]).find(
    ({ length }) => length !== size,
  )
  if (wrong) return `has ${wrong.length} weights for ${size} features`
  const perVector = (head.kind === 'linear' ? head.baseline : head.layerWeights)?.length ?? vectors
  if (perVector !== vectors) return `has ${perVector} values for ${vectors} vectors`
  if (head.kind === 'linear') return undefined
  const widths = [vectors, ...head.mlp.map(({ bias }) => bias.length)]
  const isChain =
    head.mlp.every(({ weights }, i) => weights.length === widths[i] * widths[i + 1]) && widths.at(-1) === 1
  return isChain ? undefined : 'has an MLP whose layers do not follow on'
}

function screenFault(probe: Probe, screen: Screen): string | undefined {
  const { length } = probe.heads
  if (!probe.segments || screen.heads.length !== length || screen.thresholds.length !== length)
    return `takes a probe that reads segments, and a head and a threshold for each of its ${length} heads`
  return faultOf(screenProbe({ ...probe, screen }))
}

function faultOf(probe: Probe): string | undefined {
  const { heads, target, calibrations, screen } = probe
  const inScreen = screen && screenFault(probe, screen)
  if (inScreen) return `its screen: ${inScreen}`
  for (const [index, head] of heads.entries()) {
    const fault = headFault(head, probe)
    if (fault) return `head ${index + 1} ${fault}`
  }
  const classes = target?.classes?.length ?? 0
  if (heads.length === 0 || (target && heads.length !== (classes > 2 ? classes : 1)))
    return `there are ${heads.length} heads for ${classes ? `${classes} classes` : 'one score'}`
  if (target?.positive !== undefined && (classes !== 2 || target.classes?.[1] !== target.positive))
    return 'the positive class is not the second of two'
  const thresholds = calibrations.flatMap(({ heads, channels = {} }) => [heads, ...Object.values(channels)])
  const odd = thresholds.find(({ length }) => length !== heads.length)
  return odd && `there are ${odd.length} thresholds for ${heads.length} heads`
}

/** A product of the wrong number of weights would still be a plausible number, so they are counted before any use. */
export function requireSoundProbe(probe: Probe, name = 'the probe'): void {
  if (!Array.isArray(probe?.heads) || !Array.isArray(probe.calibrations))
    throw new TriplineError('bad-input', `${name}: expected what trainProbe, importProbe or loadProbe gives`)
  const fault = faultOf(probe)
  if (fault) throw new TriplineError('bad-artifact', `${name}: its weights or thresholds do not fit: ${fault}`)
}
