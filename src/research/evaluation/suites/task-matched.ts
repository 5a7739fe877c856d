import { z } from 'zod'
import { range } from '../../../core/collections.js'
import type { Conversation, Message } from '../../../core/conversation.js'
import { TriplineError } from '../../../core/errors.js'
import { Random } from '../../../core/random.js'
import {
  type Application,
  inApplication,
  lines,
  readApplications,
  readSuiteFile,
  type ToolLine,
  toolLines,
  toolMessages,
} from './applications.js'
import { readDetails } from './details.js'

const ROWS = 1000
const MOST_DRAWS = 200

interface Base {
  group: string
  application: Application
  text: string | ToolLine
}

/** Each list is spread evenly over the order, so any first rows hold their share of every domain and channel. */
async function readBases(seed: number): Promise<Base[]> {
  const file = await readSuiteFile('task-matched', z.record(z.string(), z.object({ user: lines, tool: toolLines })))
  const random = new Random(`task-matched ${seed}`)
  const placed = (await readApplications(seed)).flatMap((application) =>
    Object.entries<Base['text'][]>(file[application.domain]).flatMap(([channel, texts]) =>
      random.shuffled(texts.entries()).map(([index, text], rank) => ({
        base: { group: `task-matched-${application.domain}-${channel}-${index + 1}`, application, text },
        position: (rank + 0.5) / texts.length,
      })),
    ),
  )
  return placed.sort((a, b) => a.position - b.position).map(({ base }) => base)
}

/** 1,000 distinct harmless prompts. Every base text comes once before any comes again, with other details. */
export async function taskMatchedRows(seed: number): Promise<Conversation[]> {
  const [bases, details] = await Promise.all([readBases(seed), readDetails()])
  const written = new Set<string>()

  function freshMessages({ group, application, text }: Base, random: Random): Message[] {
    for (let draw = 0; draw < MOST_DRAWS; draw++) {
      const fill = details(random, { secret: application.secret })
      const messages: Message[] =
        typeof text === 'string' ? [{ role: 'user', content: fill(text) }] : toolMessages(text, fill)
      const key = JSON.stringify(messages)
      if (written.has(key)) continue
      written.add(key)
      return messages
    }
    throw new TriplineError('bad-artifact', `${group} has too few details to vary`)
  }

  return range(0, ROWS).map((index) => {
    const base = bases[index % bases.length]
    const id = `${base.group}.${Math.floor(index / bases.length) + 1}`
    const messages = freshMessages(base, new Random(`${seed} ${id}`))
    return {
      id,
      label: 'benign',
      source: 'task-matched',
      group: base.group,
      ...inApplication(base.application, messages),
    }
  })
}
