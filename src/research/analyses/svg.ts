// What the pictures of tokens share. They are laid out by the character, in a monospace font.

const FONT_SIZE = 12
export const CHARACTER_WIDTH = 0.605 * FONT_SIZE
export const [POSITIVE, NEGATIVE] = ['#e8452c', '#4269d0']

const WIDE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Emoji_Presentation}]/u

/** XML cannot hold control characters, and invisible ones are what a reader most needs to see. */
export const visible = (text: string): string => text.replaceAll('\n', '↵').replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '\ufffd')

export const columnsOf = (text: string): number => [...text].reduce((sum, each) => sum + (WIDE.test(each) ? 2 : 1), 0)

/** On white, so that it reads on a dark page too. */
export function svgOf(width: number, height: number, parts: readonly string[]): string {
  const [across, down] = [width, height].map(Math.ceil)
  return (
    `<svg xmlns="http://www.w3.org/2000/svg" width="${across}" height="${down}" viewBox="0 0 ${across} ${down}" ` +
    `font-family="monospace" font-size="${FONT_SIZE}" fill="#1b1e23"><rect width="100%" height="100%" fill="white"/>${parts.join('')}</svg>\n`
  )
}
