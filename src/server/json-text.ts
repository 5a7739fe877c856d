// JSON as text. Parsing and printing it again would round long numbers, such as a 64-bit seed, and change its escapes.

/** Just past the string that opens at `start`, or the text's end if it never closes. */
export function stringEnd(json: string, start: number): number {
  for (let at = json.indexOf('"', start + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let slashes = 0
    while (json[at - 1 - slashes] === '\\') slashes++
    if (slashes % 2 === 0) return at + 1
  }
  return json.length
}

interface Member {
  /** In lower case, as the parser reads it. */
  name: string
  /** The comma or brace before it, where its value begins, and the comma or brace after it. */
  before: number
  value: number
  after: number
}

/** Longer than any name of ours, however it is escaped. */
const LONGEST_NAME = 256

function nameIn(literal: string): string {
  try {
    return literal.length > LONGEST_NAME ? '' : JSON.parse(literal).trim().toLowerCase()
  } catch {
    return ''
  }
}

/** The outermost object's members. Their values need not be valid: some servers take `NaN`. */
function* membersOf(json: string): Generator<Member> {
  const opening = json.search(/\S/)
  if (json[opening] !== '{') return
  let member = { name: '', before: opening, value: -1 }
  let depth = 1
  for (let at = opening + 1; at < json.length && depth > 0; at++) {
    const mark = json[at]
    if (mark === '"') {
      const end = stringEnd(json, at)
      if (member.value < 0) member.name = nameIn(json.slice(at, end))
      at = end - 1
    } else if (mark === ':' && member.value < 0) member.value = at + 1
    else if (mark === '{' || mark === '[') depth++
    else if (mark === '}' || mark === ']' ? --depth === 0 : mark === ',' && depth === 1) {
      yield { ...member, after: at }
      member = { name: '', before: at, value: -1 }
    }
  }
  if (depth > 0) yield { ...member, after: json.length }
}

/** With other JSON text for the value of each member of that name, or without those members. All else stays as it is. */
export function withMember(json: string, name: string, value: string | undefined): string {
  const pieces: string[] = []
  let copied = 0
  let isFirst = true
  for (const member of membersOf(json)) {
    if (member.name !== name || member.value < 0) {
      isFirst = false
      continue
    }
    // A member goes with the comma before it, and the first with the one after it.
    const start = value !== undefined ? member.value : member.before + Number(isFirst)
    pieces.push(json.slice(copied, start), value ?? '')
    copied = member.after + Number(value === undefined && isFirst && json[member.after] === ',')
  }
  return copied === 0 ? json : pieces.join('') + json.slice(copied)
}
