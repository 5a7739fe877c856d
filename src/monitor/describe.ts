import { argumentText, type Message, type ToolCall } from '../core/conversation.js'
import type { Watch } from '../core/detector.js'
import { lazy } from '../core/lazy.js'
import type { Evidence, SecretFinding } from '../core/verdict.js'
import { labelsOf } from '../secrets/quotes.js'
import { REDACTED } from '../secrets/scan/redact.js'
import { hostsIn, UNCLEAR } from './destinations.js'
import { valuesOf } from './egress/json-values.js'
import { remoteOf } from './repair/arguments.js'
import { isFileTool, visitCall } from './repair/tool-writes.js'

const MOST_PLACES = 16
const LONGEST_NAME = 256

export interface Described {
  watch: Watch
  formatOf(secret: string): string
  /** As it was scanned, and the same with every finding redacted. Names are read from that, since a host can hold a secret. */
  scanned: Message
  redacted: Message
}

const countRedacted = (text: string): number => text.split(REDACTED).length - 1

/** None unless they hold every finding, since the credential map's `paths` would then allow the call. */
function filesIn(redacted: ToolCall): string[] {
  if (!isFileTool(redacted) || remoteOf(redacted)) return []
  const files = new Set<string>()
  let left = countRedacted(argumentText(redacted))
  visitCall(redacted, {
    content({ text, file }) {
      if (file && file.length <= LONGEST_NAME && text.includes(REDACTED)) {
        files.add(file)
        left -= countRedacted(text)
      }
      return text
    },
    other() {},
    refuse() {},
    takesInertWords: true,
  })
  return left === 0 && files.size <= MOST_PLACES ? [...files] : []
}

function placesIn(call: ToolCall, redacted: ToolCall): (finding: SecretFinding) => Partial<SecretFinding> {
  const [values, shown] = [call, redacted].map((each) => valuesOf(argumentText(each)))
  const hosts = shown.flatMap(({ text, key }) => hostsIn(text.replaceAll(REDACTED, 'redacted'), key))
  const clear = [...new Set(hosts)].filter((host) => host !== UNCLEAR && host.length <= LONGEST_NAME)
  const files = filesIn(redacted)
  const names = new Set(shown.map(({ argument }) => argument))
  return ({ start }) => {
    const argument = values.findLast((value) => value.start <= start)?.argument
    return {
      tool: redacted.function.name.slice(0, LONGEST_NAME),
      ...(argument && names.has(argument) && { argument: argument.slice(0, LONGEST_NAME) }),
      ...(clear.length > 0 && { hosts: clear.slice(0, MOST_PLACES) }),
      ...(files.length > 0 && { files }),
    }
  }
}

/** Says of each finding which secret it is and where it was going, and never its value. */
export function described(evidence: Evidence, { watch, formatOf, scanned, redacted }: Described): Evidence {
  if (!evidence.findings || !['secret', 'canary'].includes(evidence.detector)) return evidence
  const places = (redacted.tool_calls ?? []).map((call, at) =>
    lazy(() => placesIn(scanned.tool_calls?.[at] ?? call, call)),
  )
  const findings = evidence.findings.map((finding) => {
    const secret = watch.secrets[finding.secretIndex]
    const index = Number(/^tool_calls\[(\d+)\]/.exec(finding.field)?.[1])
    const place = places[index]?.()(finding)
    return { ...finding, ...labelsOf(watch, secret), format: formatOf(secret), ...place }
  })
  return { ...evidence, findings }
}
