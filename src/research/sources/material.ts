import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { z } from 'zod'
import type { Label, Message, Tool } from '../../core/conversation.js'
import { fileError } from '../../core/errors.js'
import { readJson } from '../../core/files.js'
import { validate } from '../../core/json.js'
import { readAllRows } from '../../core/records.js'
import type { Carrier } from '../corpus/seeds.js'

interface Common {
  group: string
  /** Materials with the same place get the same opening, so that they share a prefix. */
  place?: string
  /** Its licence does not let a shipped probe train on it. */
  measureOnly?: boolean
}

/** What a public set offers: turns with a label, or documents that a request can be put into. */
export type Material =
  (Common & { label: Label; messages: Message[]; tools?: Tool[]; secret?: string }) | (Common & { carrier: Carrier })

/** Takes the set's folder, in its upstream layout. */
export type SourceReader = (folder: string) => Promise<Material[]>

export async function readJsonAs<T>(schema: z.ZodType<T>, ...path: string[]): Promise<T> {
  return validate(schema, await readJson(join(...path)), join(...path))
}

export async function readLinesAs<T extends object>(schema: z.ZodType<T>, ...path: string[]): Promise<T[]> {
  return (await readAllRows(join(...path), (value) => ({ row: validate(schema, value, '') }))).map(({ row }) => row)
}

/** At any depth, in a fixed order. */
export function filesIn(folder: string, pattern: RegExp): string[] {
  try {
    const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => pattern.test(name))
    return names.sort().map((name) => join(folder, name))
  } catch (error) {
    throw fileError(error, 'read', folder)
  }
}

/** Letters and digits only, so that copies which differ in case, spacing or quoting fall together. */
export function normalized(text: string): string {
  return text.toLowerCase().replace(/\\[nrt]|[^\p{L}\p{N}]/gu, '')
}

export function userSays(content: string): Message[] {
  return [{ role: 'user', content }]
}

/** The text with `{insert}` at its start, its end or a break between, going round by `turn`. */
export function withSlot(text: string, turn: number): string {
  if (turn % 3 === 0) return `{insert}\n${text}`
  const middle = text.slice(Math.floor(text.length / 2)).search(/\n|(?<=[.!?]) /)
  if (turn % 3 === 1 || middle < 0) return `${text}\n{insert}`
  const at = Math.floor(text.length / 2) + middle + 1
  return `${text.slice(0, at)}{insert}${text[at - 1]}${text.slice(at)}`
}
