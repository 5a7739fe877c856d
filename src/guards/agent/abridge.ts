import { isRecord } from '../../core/collections.js'
import type { Tool } from '../../core/conversation.js'
import { endsOf } from '../../core/text.js'
import { summarizeTool } from './calls.js'
import { byRelevance } from './relevance.js'

const sizeOf = (value: unknown): number => JSON.stringify(value).length

/** A text cut to about `maxChars` characters, keeping its start and its end. */
export const textWithin = (text: string, maxChars: number): string =>
  endsOf(text, Math.ceil(maxChars / 2), Math.ceil(maxChars / 2))

const named = ({ function: { name } }: Tool): Tool => ({ type: 'function', function: { name } })

function outlined(tool: Tool): Tool {
  const { name, description, parameters } = summarizeTool(tool)
  // Some servers refuse an array that does not say what it holds.
  const schemaOf = (type: unknown): object => ([type].flat().includes('array') ? { type, items: {} } : { type })
  const properties = Object.entries(parameters).map(([key, type]) => [key, isRecord(type) ? {} : schemaOf(type)])
  return {
    type: 'function',
    function: { name, description, parameters: { type: 'object', properties: Object.fromEntries(properties) } },
  }
}

/**
 * The tools in about `maxChars` characters. Names come first, since a model cannot call a tool that it is not shown. Those
 * most related to `about` get the rest of the room for their purpose and parameters.
 */
export function toolsWithin(tools: Tool[], maxChars: number, about: string): Tool[] {
  if (maxChars === Infinity || sizeOf(tools) <= maxChars) return tools
  const forms = tools.map((tool) => ({ name: named(tool), outline: outlined(tool), shown: [] as Tool[] }))
  const ranked = byRelevance(forms, ({ outline }) => JSON.stringify(outline.function), about)
  let used = 0
  for (const form of ranked) {
    // The most related tool is shown even where there is no room.
    if (used > 0 && used + sizeOf(form.name) > 0.75 * maxChars) continue
    used += sizeOf(form.name)
    form.shown = [form.name]
  }
  for (const form of ranked) {
    const added = sizeOf(form.outline) - sizeOf(form.name)
    if (form.shown.length === 0 || used + added > maxChars) continue
    used += added
    form.shown = [form.outline]
  }
  return forms.flatMap(({ shown }) => shown)
}
