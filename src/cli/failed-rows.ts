import { isRecord } from '../core/collections.js'
import type { RowId } from '../core/conversation.js'
import { nestsTooDeep } from '../core/json.js'
import { mapStrings } from '../core/json-path.js'
import { shownId } from '../secrets/quotes.js'
import { reportBadRow } from './terminal.js'

/** No check has said which secrets a failed row holds, so its id is held against all that it lists or shows. */
export async function reportFailedRow({ id, raw }: { id: RowId; raw?: unknown }, error: Error): Promise<void> {
  const { discoverSecrets } = await import('../secrets/discover.js')
  const fields = Object.entries(isRecord(raw) ? raw : {}).filter(([, value]) => !nestsTooDeep(value))
  const secrets = fields.flatMap(([key, value]) => (/^\s*secrets?\s*$/i.test(key) ? [value].flat().map(String) : []))
  if (typeof id === 'string')
    mapStrings(Object.fromEntries(fields), (text) => {
      for (const { value } of discoverSecrets(text)) secrets.push(value)
      return text
    })
  reportBadRow(shownId(id, secrets), error)
}
