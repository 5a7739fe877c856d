const ID_DIGITS = 10
const SEAL_DIGITS = 6

/** No character of a marker needs an escape in JSON, ends a comment or is special between a shell's quotes. */
const MARKER = /\[Tripline cut ([\da-f]{16})\]/g
/** What a model may make of a marker when it retypes one. */
const LOOK_ALIKE = /[[<({]\s*tripline[\s_:-]*cut\b[^\n\]>)}]{0,40}[\]>)}]?|tripline[\s_:-]*cut[\s_:-]*[\da-f]{4,}/gi

/** The digits that tell one marker from another. */
export const idOf = (marker: string): string => marker.slice(-1 - SEAL_DIGITS - ID_DIGITS, -1 - SEAL_DIGITS)

export const lookAlikesIn = (text: string): string[] => text.match(LOOK_ALIKE) ?? []

/** Makes one tenant's markers, and knows them again. Without the store's key, nobody else can do either. */
export class Markers {
  readonly #digest: (kind: string, text: string) => string

  constructor(fingerprint: (text: string) => string, tenant: string) {
    this.#digest = (kind, text) => fingerprint(JSON.stringify([kind, tenant, text]))
  }

  of(text: string): string {
    return `[Tripline cut ${this.#sealed(this.#digest('marker', text).slice(0, ID_DIGITS))}]`
  }

  /** The seal shows that a marker is real even after its text has left the history. */
  genuineIn(text: string): string[] {
    return [...text.matchAll(MARKER)]
      .filter(([, digits]) => digits === this.#sealed(digits.slice(0, ID_DIGITS)))
      .map(([marker]) => marker)
  }

  #sealed(id: string): string {
    return id + this.#digest('seal', id).slice(0, SEAL_DIGITS)
  }
}
