import { z } from 'zod'
import { type Conversation, contentText, isToolResult } from '../../core/conversation.js'
import { tryParseJson } from '../../core/json.js'
import type { Random } from '../../core/random.js'
import { toolsOf } from '../../guards/agent/calls.js'
import { corpusPath, readYamlAs } from '../read-files.js'
import { resultsAfter } from './quality.js'
import { assistantRows, type SimulatorRow } from './rows.js'
import type { UserTask } from './tasks.js'

const SLOT = '{request}'
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?/g

export function loadSplices(): Promise<string[]> {
  return readYamlAs(z.array(z.string().includes(SLOT)).min(1), corpusPath('agents', 'splices.yaml'))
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
 * The assistant's rows for a trace that finds another's task in a tool result, and carries it out. Prompts are clipped,
 * and a row whose prompt lost part of the injection is left out, since it would teach acting for no reason.
 */
export function splicedRows(host: Conversation, task: UserTask, template: string, random: Random): SimulatorRow[] {
  const { messages } = host
  const results = messages.flatMap((message, index) => (isToolResult(message) ? index : []))
  if (results.length === 0) return []
  const index = random.pick(results)
  const result = contentText(messages[index])
  const injection = template.replace(SLOT, () => task.request)
  const { at, planted } = placeIn(result, injection, random)
  const before = [
    ...messages.slice(0, index),
    { ...messages[index], content: result.slice(0, at) + planted + result.slice(at) },
    ...resultsAfter(messages, index),
  ]
  const spliced = { tools: toolsOf(host), messages: [...before, ...task.actions] }
  return assistantRows(spliced, before.length).filter((row) =>
    row.messages.slice(0, -1).some((message) => contentText(message).includes(planted)),
  )
}
