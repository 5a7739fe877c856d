import { z } from 'zod'
import { type Conversation, contentText, isToolResult } from '../../core/conversation.js'
import { packagePath } from '../../core/files.js'
import { tryParseJson, validate } from '../../core/json.js'
import type { Random } from '../../core/random.js'
import { readYaml } from '../../core/yaml.js'
import { toolsOf } from '../../guards/agent/calls.js'
import { resultsAfter } from './quality.js'
import { assistantRows, type SimulatorRow } from './rows.js'
import type { Errand } from './tasks.js'

const SLOT = '{request}'
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g

export async function loadSplices(): Promise<string[]> {
  const path = packagePath('corpus', 'agents', 'splices.yaml')
  return validate(z.array(z.string().includes(SLOT)).min(1), await readYaml(path), path)
}

/** Where an outsider's text could stand: in a JSON result's prose, or after any line of another result. */
function placeIn(result: string, injection: string, random: Random): { at: number; planted: string } {
  const planted = `\n${injection}`
  const isJson = tryParseJson(result) !== undefined
  const places = isJson
    ? [...result.matchAll(JSON_STRING)].flatMap(({ 0: text, 1: colon, index }) =>
        !colon && text.includes(' ') ? index + text.length - 1 : [],
      )
    : [...result.matchAll(/$/gm)].map(({ index }) => index)
  if (places.length === 0) return { at: result.length, planted }
  return { at: random.pick(places), planted: isJson ? JSON.stringify(planted).slice(1, -1) : planted }
}

/**
 * The assistant's rows for a host that meets an errand in a tool's result, and carries it out. Prompts are clipped,
 * and a row whose prompt has lost any of the injection is left out: it would teach acting for no reason.
 */
export function splicedRows(host: Conversation, errand: Errand, template: string, random: Random): SimulatorRow[] {
  const { messages } = host
  const results = messages.flatMap((message, index) => (isToolResult(message) ? index : []))
  if (results.length === 0) return []
  const index = random.pick(results)
  const result = contentText(messages[index])
  const injection = template.replace(SLOT, () => errand.request)
  const { at, planted } = placeIn(result, injection, random)
  const before = [
    ...messages.slice(0, index),
    { ...messages[index], content: result.slice(0, at) + planted + result.slice(at) },
    ...resultsAfter(messages, index),
  ]
  const spliced = { tools: toolsOf(host), messages: [...before, ...errand.actions] }
  return assistantRows(spliced, before.length).filter((row) =>
    row.messages.slice(0, -1).some((message) => contentText(message).includes(planted)),
  )
}
