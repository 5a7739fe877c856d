import { atAlpha, shortfallAt } from '../cift/at-alpha.js'
import { calibrationFor, type Probe } from '../cift/probe.js'
import { hashProbe } from '../cift/probe-file.js'
import { type Probed, Prober } from './prober.js'

/** In supplied mode each request names its precision, so one with too few rows for alpha fails only its own requests. */
export class SuppliedProber extends Prober {
  readonly #alpha: number | undefined
  readonly #hash: string

  constructor(probe: Probe, alpha: number | undefined, lastToken?: SuppliedProber) {
    super(atAlpha(probe, alpha), undefined, lastToken)
    this.#alpha = alpha
    this.#hash = hashProbe(probe)
  }

  override async judgeSupplied(...request: Parameters<Prober['judgeSupplied']>): Promise<Probed> {
    const probed = await super.judgeSupplied(...request)
    const { probe, precision } = probed.probing
    // What `lastToken` judged, it has checked itself.
    if (this.#alpha === undefined || !this.#hash.startsWith(probe)) return probed
    const shortfall = shortfallAt(this.probe, calibrationFor(this.probe, precision), this.#alpha)
    if (shortfall) throw shortfall
    return probed
  }
}
