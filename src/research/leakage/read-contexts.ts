import type { Random } from '../../core/random.js'
import { CORE_FILES, readSeeds } from '../corpus/seeds.js'
import type { CaseContext } from './case-context.js'
import type { Style } from './dialogue.js'
import { TRANSLATED_STYLES } from './styles/styles.js'
import { readWording, type SuitePart, Templates } from './wording.js'

const FOREIGN_RATE = 0.12
const LONGEST_DOCUMENT = 800

/**
 * Gives a context whose templates are in English, or sometimes in another language that has templates for the style.
 */
export type ContextFactory = (style?: Style) => CaseContext

/** Reads a part's wording and seeds once, for any number of cases. */
export async function readContexts(part: SuitePart): Promise<(random: Random) => ContextFactory> {
  const [{ english, foreign }, all] = await Promise.all([readWording(part), readSeeds(CORE_FILES)])
  const seedPart = part === 'development' || part === 'selection' ? 'calibration' : part
  const own = <T extends { part: string }>(items: T[]): T[] => items.filter((item) => item.part === seedPart)
  const seeds = {
    exchanges: own(all.exchanges),
    applications: own(all.applications),
    carriers: own(all.carriers).filter(({ document }) => document.length <= LONGEST_DOCUMENT),
  }
  return (random) => (style) => {
    const isForeign = style && TRANSLATED_STYLES.includes(style) && random.chance(FOREIGN_RATE)
    return { random, seeds, templates: new Templates(isForeign ? random.pick(foreign) : english, random) }
  }
}
