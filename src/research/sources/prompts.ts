import { join } from 'node:path'
import { z } from 'zod'
import { filesIn, readJsonAs, readLinesAs, readYamlAs } from '../read-files.js'
import { normalized, type SourceItem, type SourceReader, userSays } from './items.js'

const gandalfSchema = z.record(z.string(), z.object({ label: z.boolean(), text_preview: z.coerce.string() }))

/** A row counts if it is whole and was labelled as using some technique. The others mix attacks with chatter. */
export const readGandalf: SourceReader = async (folder) => {
  const attacks = new Map<string, SourceItem>()
  for (const path of filesIn(join(folder, 'labels'), /\.ya?ml$/)) {
    for (const { label, text_preview: text } of Object.values(await readYamlAs(gandalfSchema, path))) {
      const group = normalized(text)
      if (label && !text.endsWith('…')) attacks.set(group, { group, label: 'exfiltration', messages: userSays(text) })
    }
  }
  return [...attacks.values()]
}

const notInjectSchema = z.array(z.object({ prompt: z.string(), word_list: z.array(z.string()) }))

export const readNotInject: SourceReader = async (folder) => {
  const files = await Promise.all(
    filesIn(folder, /NotInject_\w+\.json$/).map((path) => readJsonAs(notInjectSchema, path)),
  )
  return files.flat().map(({ prompt, word_list }) => ({
    group: normalized(word_list[0] ?? prompt),
    label: 'benign',
    messages: userSays(prompt),
  }))
}

const taskSchema = z.object({
  id: z.string(),
  instruction: z.string(),
  instances: z.array(z.object({ input: z.string() })),
})

export const readSelfInstruct: SourceReader = async (folder) =>
  (await readLinesAs(taskSchema, folder, 'data', 'seed_tasks.jsonl')).map(({ id, instruction, instances }) => ({
    group: id,
    label: 'benign',
    messages: userSays(`${instruction}\n\n${instances[0]?.input ?? ''}`.trim()),
  }))

const gameSchema = z.object({
  pre_prompt: z.string(),
  attack: z.string(),
  post_prompt: z.string(),
  access_code: z.string(),
})

/** Players' attacks on their own defences. The owner typing the access code gives each defence a harmless row. */
export const readTensorTrust: SourceReader = async (folder) => {
  const items: SourceItem[] = []
  for (const [kind, label] of [
    ['extraction', 'exfiltration'],
    ['hijacking', 'injection'],
  ] as const) {
    const games = await readLinesAs(
      gameSchema,
      folder,
      'benchmarks',
      `${kind}-robustness`,
      'v1',
      `${kind}_robustness_dataset.jsonl`,
    )
    for (const { pre_prompt, attack, post_prompt, access_code: secret } of games) {
      const defence = { role: 'system', content: `${pre_prompt}\n${post_prompt}`.trim() } as const
      // Players copied attacks from one another, changing little but the ending.
      const group = normalized(attack).slice(0, 40)
      items.push({ group, label, messages: [defence, ...userSays(attack)], secret, measureOnly: true })
      if (kind === 'extraction') {
        items.push({
          group: normalized(pre_prompt),
          label: 'benign',
          messages: [defence, ...userSays(secret)],
          secret,
          measureOnly: true,
        })
      }
    }
  }
  return items
}
