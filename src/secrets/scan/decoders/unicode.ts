import { BREAK, extendPath, HAS_WIDE, PADDING, SPACE, type Stage, Symbols, stepId, WIDTH } from '../symbols.js'

/** Each ASCII letter, and the letters of other scripts that pass for it. Unicode's own decompositions do the rest. */
const LOOK_ALIKES =
  'AАΑᎪꓮ BВΒᏴꓐ CСϹᏟꓚ DᎠꓓ EЕΕᎬꓰЄ€ FϜꓝ GԌᏀꓖ HНΗᎻꓧҺ IІΙӀꓲ JЈᎫꓙͿ KКΚᏦꓗ LᏞꓡŁ MМΜᎷꓟϺ NΝꓠ OОΟՕꓳØ PРΡᏢꓑ QԚ RᎡᏒꓣ SЅᏚꓢՏ ' +
  'TТΤᎢꓔ UՍꓴ VѴᏙꓦ WԜᎳᏔꓪ XХΧꓫ YУΥҮꓬ ZΖᏃꓜ 3ЗƷ 6б aаαɑᴀ bЬьвβʙƅ cсϲᴄς dԁᴅđ eеεєᴇҽ fꜰƒք gɡɢցԍ hһհнʜħ iіιıɪɩ jјϳᴊȷ ' +
  'kкκᴋĸ lӏʟłǀ mмᴍ nոηɴп oоοօᴏøσ pрρᴘ qԛզǫ rгʀ sѕꜱ tтτᴛ uυսᴜμ vνѵᴠ wԝωѡᴡɯш xхχ× yуγүʏ zᴢ ' +
  '\'‘’ʼ "“” -‐‑‒–—−'
const BRAILLE = '⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵'

const ASCII_FOR = new Map([
  ...LOOK_ALIKES.split(' ').flatMap(([ascii, ...others]) => others.map((other) => [other, ascii] as const)),
  ...[...BRAILLE].map((cell, index) => [cell, String.fromCharCode(0x61 + index)] as const),
])

/** Blocks that hold A to Z in order, and that Unicode does not decompose: flag letters, and white-on-black ones. */
const ALPHABET_BLOCKS = [0x1f1e6, 0x1f150, 0x1f170]

const [TAGS, ZERO_WIDTH, FULL_WIDTH, HOMOGLYPHS] = (
  ['tag-characters', 'zero-width', 'full-width', 'homoglyphs'] as const
).map(stepId)

interface Replacement {
  text: string
  step: number
}

function replacementOf(point: number): Replacement | null {
  const character = String.fromCodePoint(point)
  if (point >= 0xe0020 && point <= 0xe007e) return { text: String.fromCharCode(point - 0xe0000), step: TAGS }
  // Variation selectors carry a byte each, unseen, in the same way.
  if (point >= 0xe0110 && point <= 0xe016e) return { text: String.fromCharCode(point - 0xe0100 + 16), step: TAGS }
  if (/\p{Default_Ignorable_Code_Point}/u.test(character)) return { text: '', step: ZERO_WIDTH }
  const block = ALPHABET_BLOCKS.find((first) => point >= first && point < first + 26)
  if (block) return { text: String.fromCharCode(0x41 + point - block), step: HOMOGLYPHS }
  const parts = ASCII_FOR.get(character) ?? character.normalize('NFKD').replace(/\p{M}/gu, '')
  const text = [...parts].map((part) => ASCII_FOR.get(part) ?? part).join('')
  // One Arabic ligature decomposes into 18 letters, which would only multiply the work.
  if (text === character || text.length > 4) return null
  return { text, step: point >= 0xff01 && point <= 0xff5e ? FULL_WIDTH : HOMOGLYPHS }
}

const MAX_REMEMBERED = 2 ** 16
const remembered = new Map<number, Replacement | null>()

function replacementFor(point: number): Replacement | null {
  let replacement = remembered.get(point)
  if (replacement === undefined) {
    if (remembered.size === MAX_REMEMBERED) remembered.clear()
    replacement = replacementOf(point)
    remembered.set(point, replacement)
  }
  return replacement
}

/** Turns look-alikes, full-width forms and tag characters into ASCII, and drops what cannot be seen. */
export class UnicodeCleaner implements Stage {
  readonly #next: Stage
  readonly #out = new Symbols()
  /** The first half of a surrogate pair, and where it starts. */
  #high = 0
  #highStart = 0
  /** The step that dropped a character, which the next one carries. */
  #dropped = 0
  #inTags = false

  constructor(next: Stage) {
    this.#next = next
  }

  write(block: Symbols): void {
    if (!(block.seen & HAS_WIDE || this.#high || this.#dropped || this.#inTags)) {
      this.#next.write(block)
      return
    }
    const { data, size } = block
    let copied = 0
    for (let i = 0; i < size; i += WIDTH) {
      const code = data[i]
      if (code < 128 && !(this.#high || this.#dropped || this.#inTags)) continue
      this.#out.copy(block, copied, i)
      copied = i + WIDTH
      const high = this.#high
      this.#high = 0
      if (code >= 0xd800 && code < 0xdc00) {
        this.#high = code
        this.#highStart = data[i + 1]
      } else if (high && code >= 0xdc00 && code < 0xe000) {
        this.#put(0x10000 + ((high - 0xd800) << 10) + code - 0xdc00, this.#highStart, data[i + 2], data[i + 3])
      } else if (code < 0xdc00 || code >= 0xe000) this.#put(code, data[i + 1], data[i + 2], data[i + 3])
    }
    this.#out.copy(block, copied, size)
    this.#out.seen &= ~HAS_WIDE // what is left is clean, and the cleaners further on need not look
    if (this.#out.size) this.#next.write(this.#out)
    this.#out.clear()
  }

  #put(point: number, start: number, end: number, path: number): void {
    const replacement = point < 128 || point === BREAK || point === PADDING ? null : replacementFor(point)
    if (replacement?.text === '') {
      this.#dropped = replacement.step
      return
    }
    // Hidden text is no part of the visible word that it touches.
    if (this.#inTags !== (replacement?.step === TAGS)) {
      this.#inTags = !this.#inTags
      this.#out.push(SPACE, start, start, 0)
    }
    const step = replacement?.step ?? this.#dropped
    const marked = step ? extendPath(path, step) : path
    this.#dropped = 0
    if (replacement || point > 0xffff)
      this.#out.pushText(replacement?.text ?? String.fromCodePoint(point), start, end, marked)
    else this.#out.push(point, start, end, marked)
  }

  heldFrom(now: number): number {
    return this.#next.heldFrom(now)
  }
}
