import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { isRecord } from '../../core/collections.js'
import { readJson, readText } from '../../core/files.js'
import { hashJson, sha256 } from '../../core/hash.js'

export const TOKENIZER_FILES = [
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'chat_template.jinja',
  'chat_template.json',
] as const

export interface TemplateSource {
  /** Some models keep a second template for conversations with tools. */
  templates: { default: string; tool_use?: string }
  /** `bos_token` and its kin. */
  specialTokens: Record<string, string>
}

export interface TokenizerFiles {
  tokenizerJson: string
  config: Record<string, unknown>
  template?: TemplateSource
  hashes: { tokenizer: string; template?: string }
}

function templatesOf(source: unknown): TemplateSource['templates'] | undefined {
  if (typeof source === 'string') return { default: source }
  if (!Array.isArray(source)) return undefined
  const named = Object.fromEntries(source.filter(isRecord).map(({ name, template }) => [name, template]))
  return typeof named.default === 'string' ? { default: named.default, tool_use: named.tool_use } : undefined
}

/** Undefined for a checkpoint that came without a tokenizer. */
export async function readTokenizerFiles(folder: string): Promise<TokenizerFiles | undefined> {
  const text = async (name: string): Promise<string | undefined> =>
    existsSync(join(folder, name)) ? (await readText(join(folder, name))).replaceAll('\r\n', '\n') : undefined
  const record = async (name: string): Promise<Record<string, unknown>> => {
    const value = existsSync(join(folder, name)) && (await readJson(join(folder, name)))
    return isRecord(value) ? value : {}
  }

  const tokenizerJson = await text('tokenizer.json')
  if (tokenizerJson === undefined) return undefined
  const config = { ...(await record('special_tokens_map.json')), ...(await record('tokenizer_config.json')) }
  const templates = templatesOf(
    (await text('chat_template.jinja')) ?? config.chat_template ?? (await record('chat_template.json')).chat_template,
  )
  const specialTokens: Record<string, string> = {}
  for (const name of ['bos_token', 'eos_token', 'unk_token', 'pad_token']) {
    const token = isRecord(config[name]) ? config[name].content : config[name]
    if (typeof token === 'string') specialTokens[name] = token
  }
  const hashes = { tokenizer: sha256(tokenizerJson), template: templates && hashJson(templates) }
  return { tokenizerJson, config, template: templates && { templates, specialTokens }, hashes }
}
