/** The tags around a reply's reasoning: Qwen's, SmolLM3's and DeepSeek's, then Mistral's. */
const TAGS = [
  { open: '<think>', close: '</think>' },
  { open: '[THINK]', close: '[/THINK]' },
]

export interface ReplyParts {
  reasoning: string
  content: string
}

/** The opening tag that a prompt ends with, or nothing. Some templates write it for the model. */
export function openingTagOf(prompt: string): string {
  return TAGS.find(({ open }) => prompt.trimEnd().endsWith(open))?.open ?? ''
}

/** Where the first of `needles` starts, or could still start once more text arrives. */
export function firstPossible(text: string, needles: readonly string[], from: number): number {
  for (let start = from; start < text.length; start++) {
    if (needles.some((needle) => needle.startsWith(text.slice(start, start + needle.length)))) return start
  }
  return text.length
}

/**
 * Parts a reply that opens with reasoning. Until the reply `isComplete`, text that may yet become a tag is in neither
 * part, so both parts only ever grow.
 */
export function splitReasoning(reply: string, isComplete: boolean): ReplyParts {
  const text = reply.trimStart()
  const tags = TAGS.find(({ open }) => text.startsWith(open))
  if (!tags) {
    const mayOpen = !isComplete && TAGS.some(({ open }) => open.startsWith(text))
    return { reasoning: '', content: mayOpen ? '' : reply }
  }
  const { open, close } = tags
  const end = text.indexOf(close)
  if (end >= 0)
    return { reasoning: text.slice(open.length, end).trim(), content: text.slice(end + close.length).trimStart() }
  const known = isComplete ? text.length : firstPossible(text, [close], Math.max(0, text.length - close.length))
  return { reasoning: text.slice(open.length, known).trim(), content: '' }
}
