import { BASE62 } from './alphabets.js'

export const CHECKSUM_LENGTH = 6

// zlib has a crc32 only from Node 20.15.
function crc32(ascii: string): number {
  let crc = ~0
  for (let i = 0; i < ascii.length; i++) {
    crc ^= ascii.charCodeAt(i)
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0)
  }
  return ~crc >>> 0
}

/** GitHub's and npm's: the body's CRC32 in base 62, padded with zeros. */
export function checksumOf(body: string): string {
  let digits = ''
  for (let rest = crc32(body); digits.length < CHECKSUM_LENGTH; rest = Math.floor(rest / 62)) {
    digits = BASE62[rest % 62] + digits
  }
  return digits
}
