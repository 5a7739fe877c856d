import { isUtf8 } from 'node:buffer'

/** The text that Base64 stands for. Undefined if it is not Base64, or holds binary data. */
export function textOfBase64(base64: string): string | undefined {
  if (base64.length < 8 || !/^[\w+/-]+={0,2}$/.test(base64)) return undefined
  const bytes = Buffer.from(base64, 'base64')
  const text = isUtf8(bytes) ? bytes.toString() : undefined
  return text && !/[^\P{Cc}\t\n\r\0]/u.test(text) ? text : undefined
}
