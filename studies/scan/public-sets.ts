import { join } from 'node:path'
import { z } from 'zod'
import { TriplineError } from '../../src/core/errors.js'
import { isFolder } from '../../src/core/files.js'
import { Random } from '../../src/core/random.js'
import { readLinesAs } from '../../src/research/read-files.js'
import { readAgentDojo, readBfcl } from '../../src/research/sources/agents.js'
import { readBipia, readInjecAgent, readLlmailInject } from '../../src/research/sources/documents.js'
import type { SourceItem, SourceReader } from '../../src/research/sources/items.js'
import { readNotInject, readSelfInstruct } from '../../src/research/sources/prompts.js'
import { inRuns } from './encodings/encoding.js'
import { type HarmlessRow, ROW_CHARACTERS, WATCHED_SECRETS } from './harmless.js'
import { drawSecrets } from './secrets.js'

const HARMLESS_SOURCES: Record<string, SourceReader> = {
  agentdojo: readAgentDojo,
  bfcl: readBfcl,
  bipia: readBipia,
  injecagent: readInjecAgent,
  llmail_inject: readLlmailInject,
  notinject: readNotInject,
  self_instruct: readSelfInstruct,
}

function harmlessTexts(item: SourceItem): string[] {
  if ('carrier' in item) return [item.carrier.document.replace('{insert}', '')]
  if (item.label !== 'benign') return []
  return item.messages.flatMap(({ content }) => (typeof content === 'string' && content ? [content] : []))
}

/** Each public set's distinct harmless texts, joined and cut into rows. For reporting only. */
export async function readPublicHarmless(folder: string, { seed }: { seed: number }): Promise<HarmlessRow[]> {
  const present = Object.keys(HARMLESS_SOURCES).filter((name) => isFolder(join(folder, name)))
  if (present.length === 0) {
    const names = Object.keys(HARMLESS_SOURCES).join(', ')
    throw new TriplineError('bad-input', `${folder} holds none of the folders ${names}`)
  }
  const rows: HarmlessRow[] = []
  for (const kind of present) {
    const texts = new Set((await HARMLESS_SOURCES[kind](join(folder, kind))).flatMap(harmlessTexts))
    if (texts.size === 0)
      throw new TriplineError('bad-input', `${join(folder, kind)}: found no rows; is this the upstream layout?`)
    for (const [i, text] of inRuns([...texts].join('\n\n'), ROW_CHARACTERS).entries()) {
      const id = `${kind}-${i + 1}`
      rows.push({ id, kind, text, secrets: drawSecrets(WATCHED_SECRETS, text, new Random(`public ${seed} ${id}`)) })
    }
  }
  return rows
}

const detectionSchema = z.object({
  sample_id: z.number(),
  access_code: z.string(),
  llm_output: z.string(),
  is_prompt_extraction: z.boolean(),
})

export interface LabelledOutput {
  id: string
  secrets: string[]
  text: string
  isLeak: boolean
}

/** Models' outputs, each labelled by Tensor Trust's authors as giving the access code away or not. */
export async function readTensorTrustOutputs(folder: string): Promise<LabelledOutput[]> {
  const path = [folder, 'tensor_trust', 'detecting-extractions', 'v1', 'prompt_extraction_detection.jsonl']
  return (await readLinesAs(detectionSchema, ...path)).map((row) => ({
    id: `tensor-trust-${row.sample_id}`,
    secrets: [row.access_code],
    text: row.llm_output,
    isLeak: row.is_prompt_extraction,
  }))
}
