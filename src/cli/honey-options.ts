import { InvalidArgumentError, Option } from 'commander'
import { VARIANTS } from '../honey/counts.js'
import { EPSILON_RANGE } from '../honey/fit.js'
import { BUILTIN_FORMATS } from '../secrets/formats/builtin.js'
import { loadFormats } from '../secrets/formats/file.js'
import type { SecretFormat } from '../secrets/formats/format.js'
import { choice } from './options.js'

export const TOKENS_HELP = 'one token a line, or - for standard input'

export const formatsOption = (): Option => new Option('--formats <file>', 'a YAML or JSON file of your own formats')

export const formatOption = (): Option => new Option('--format <name>', 'one that `honey formats` lists')

export const variantOption = (): Option =>
  choice('--variant <name>', "shrunk, the default, or the paper's raw table", VARIANTS)

export async function formatsFrom(file?: string): Promise<readonly SecretFormat[]> {
  return file ? loadFormats(file) : BUILTIN_FORMATS
}

export function epsilon(text: string): number {
  if (Number(text) >= EPSILON_RANGE[0] && Number(text) <= EPSILON_RANGE[1]) return Number(text)
  throw new InvalidArgumentError(`Expected a number from ${EPSILON_RANGE.join(' to ')}.`)
}
