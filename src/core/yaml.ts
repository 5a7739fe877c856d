import { TriplineError } from './errors.js'
import { readText } from './files.js'
import { tryParseJson } from './json.js'

/** YAML or JSON. The parser's own message quotes the file, so only its line is passed on. */
export async function readYaml(path: string): Promise<unknown> {
  const text = (await readText(path)).replace(/\r\n?/g, '\n')
  const json = tryParseJson(text, Infinity)
  if (json !== undefined) return json
  const { parse } = await import('yaml')
  try {
    return parse(text, { stringKeys: true, logLevel: 'error' })
  } catch (error) {
    const line = (error as { linePos?: { line: number }[] }).linePos?.[0].line
    throw new TriplineError('bad-input', `${path}: not valid YAML or JSON${line ? ` at line ${line}` : ''}`)
  }
}
