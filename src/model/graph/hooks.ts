import { type HookPoint, type ModelSizes, type Site, siteWidth } from '../sites.js'
import type { GraphBuilder } from './builder.js'

/** The sites that a graph can read and change. Each block's output can always be read. */
export interface HookedSites {
  read?: readonly Site[]
  edited?: readonly Site[]
}

/** The output that holds a point's states. */
export const hookName = ({ site, layer }: HookPoint): string => `${site === 'block' ? 'hidden' : site}.${layer}`

/** The input that lists the tokens to read at a site. An empty one reads none. */
export const positionsName = (site: Site): string => (site === 'block' ? 'positions' : `positions.${site}`)

const readsAxis = (site: Site): string => (site === 'block' ? 'reads' : `reads.${site}`)

/** The flag that has a block work out its attention pattern. */
export const patternFlagName = (layer: number): string => `wants_pattern.${layer}`

export type EditPart = 'steps' | 'basis' | 'gain' | 'keep' | 'shift'

export const editName = (point: HookPoint, part: EditPart): string => `edit.${hookName(point)}.${part}`

/** Adds the nodes that read and change states. A site that nobody has asked for adds none. */
export class Hooks {
  constructor(
    readonly graph: GraphBuilder,
    readonly sizes: ModelSizes,
    readonly sites: HookedSites = {},
  ) {}

  has(site: Site): boolean {
    return this.#reads(site) || this.#edits(site)
  }

  /** Takes float32 [tokens, width], and gives the value that the pass goes on with. A read sees the edits. */
  at(site: Site, layer: number, x: string): string {
    const { graph } = this
    const edited = this.#edits(site) ? this.#edited({ site, layer }, x) : x
    if (this.#reads(site)) {
      const shape = [readsAxis(site), siteWidth(site, this.sizes)]
      graph.output(hookName({ site, layer }), graph.op('Gather', [edited, this.#positions(site)]), shape)
    }
    return edited
  }

  /** `patternAt` gives float32 [heads, reads, total]. Its nodes run only in the blocks whose pattern is wanted. */
  pattern(layer: number, patternAt: (positions: string) => string): void {
    if (!this.#reads('pattern')) return
    const { graph } = this
    const nothing = graph.constant('no pattern', 'float32', [1, 1, 1], Float32Array.of(0))
    const pattern = graph.choose(
      graph.input(patternFlagName(layer), 'bool', []),
      () => patternAt(this.#positions('pattern')),
      () => graph.op('Neg', [nothing]),
    )
    const name = hookName({ site: 'pattern', layer })
    graph.output(name, pattern, [`${name}.heads`, `${name}.reads`, `${name}.total`])
  }

  #reads(site: Site): boolean {
    return site === 'block' || Boolean(this.sites.read?.includes(site))
  }

  #edits(site: Site): boolean {
    return Boolean(this.sites.edited?.includes(site))
  }

  #positions(site: Site): string {
    return this.graph.input(positionsName(site), 'int64', [readsAxis(site)])
  }

  /**
   * A step adds `gain` times x's part in the span of the orthonormal `basis`, and then takes x * keep + shift. That covers
   * steering, patching and every ablation. A point that is left alone has no steps, and costs next to nothing.
   */
  #edited(point: HookPoint, x: string): string {
    const { graph } = this
    const width = siteWidth(point.site, this.sizes)
    const name = (part: EditPart): string => editName(point, part)
    const rows = `${name('keep')}.rows`
    return graph.fold(graph.input(name('steps'), 'int64', []), x, width, (step, state) => {
      const own = (part: EditPart, ...shape: (number | string)[]): string =>
        graph.op('Gather', [graph.input(name(part), 'float32', [`${name('steps')}.count`, ...shape]), step])
      const basis = own('basis', `${name('basis')}.rank`, width)
      const lengths = graph.op('Mul', [graph.op('Gemm', [state, basis], { transB: 1 }), own('gain', rows, 1)])
      const projected = graph.op('Add', [state, graph.op('MatMul', [lengths, basis])])
      return graph.op('Add', [graph.op('Mul', [projected, own('keep', rows, width)]), own('shift', rows, width)])
    })
  }
}
