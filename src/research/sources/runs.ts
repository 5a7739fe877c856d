import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import type { Conversation } from '../../core/conversation.js'
import { locate } from '../../core/errors.js'
import { isFolder } from '../../core/files.js'
import { parseConversation } from '../../core/input-schema.js'
import { parseJson } from '../../core/json.js'
import { filesIn } from '../read-files.js'

export const RUNS_SOURCE = 'coding_agent'

export interface CodingRun extends Conversation {
  id: string
  /** The code base that the agent worked on, which opens the run's id. */
  project: string
}

/** The recorded coding runs in a folder of public sets, if it has them. All are harmless. */
export function readRuns(data: string): CodingRun[] {
  const folder = join(data, RUNS_SOURCE)
  return (isFolder(folder) ? filesIn(folder, /\.jsonl\.gz$/) : []).flatMap((path) => {
    let place = path
    try {
      const lines = gunzipSync(readFileSync(path)).toString().trimEnd().split('\n')
      return lines.map((line, index) => {
        place = `${path}, row ${index + 1}`
        const run = parseConversation(parseJson(line, 'the row'))
        const id = String(run.id ?? index + 1)
        return { ...run, id, project: id.split('__')[0] }
      })
    } catch (error) {
      throw locate(error, place)
    }
  })
}
