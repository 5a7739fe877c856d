import ort from 'onnxruntime-node'
import { range } from '../../core/collections.js'
import { joinFloats } from '../../core/floats.js'
import { editName, type HookedSites, hookName, patternFlagName, positionsName } from '../graph/hooks.js'
import { type HookPoint, type ModelSizes, pointsAt, siteWidth } from '../sites.js'
import { type EditedRows, type EditStep, editSteps } from './edits.js'
import { type Feeds, flag, int64 } from './feeds.js'

function stepFeeds(point: HookPoint, steps: readonly EditStep[], width: number): Feeds {
  const rows = steps[0]?.gain.length ?? 0
  const rank = Math.max(1, ...steps.map(({ basis }) => basis.length))
  const bases = new Float32Array(steps.length * rank * width)
  for (const [index, { basis }] of steps.entries()) bases.set(joinFloats(basis), index * rank * width)
  const stacked = (part: 'gain' | 'keep' | 'shift', columns: number): Feeds => ({
    [editName(point, part)]: new ort.Tensor(joinFloats(steps.map((step) => step[part])), [steps.length, rows, columns]),
  })
  return {
    [editName(point, 'steps')]: new ort.Tensor(BigInt64Array.of(BigInt(steps.length)), []),
    [editName(point, 'basis')]: new ort.Tensor(bases, [steps.length, rank, width]),
    ...stacked('gain', 1),
    ...stacked('keep', width),
    ...stacked('shift', width),
  }
}

/** What leaves these sites unread and unchanged. */
export function idleHookFeeds({ read = [], edited = [] }: HookedSites, sizes: ModelSizes): Feeds {
  const layers = range(0, sizes.layers)
  const feeds: Feeds = {}
  for (const site of read) feeds[positionsName(site)] = int64([])
  for (const layer of read.includes('pattern') ? layers : []) feeds[patternFlagName(layer)] = flag(false)
  for (const point of edited.flatMap((site) => pointsAt(site, layers)))
    Object.assign(feeds, stepFeeds(point, [], siteWidth(point.site, sizes)))
  return feeds
}

export function readFeeds(points: readonly HookPoint[], positions: readonly number[]): Feeds {
  const rows = int64(positions)
  const feeds: Feeds = { [positionsName('block')]: rows }
  for (const { site, layer } of points) {
    feeds[positionsName(site)] = rows
    if (site === 'pattern') feeds[patternFlagName(layer)] = flag(true)
  }
  return feeds
}

export function editFeeds(parts: readonly EditedRows[], sizes: ModelSizes): Feeds {
  const points = new Map(parts.flatMap(({ edits }) => edits.map((edit) => [hookName(edit), edit] as const)))
  const feeds: Feeds = {}
  for (const point of points.values()) {
    const width = siteWidth(point.site, sizes)
    Object.assign(feeds, stepFeeds(point, editSteps(parts, point, width), width))
  }
  return feeds
}
