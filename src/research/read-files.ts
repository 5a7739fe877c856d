import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { z } from 'zod'
import { fileError } from '../core/errors.js'
import { packagePath, readJson } from '../core/files.js'
import { validate } from '../core/json.js'
import { readAllRows } from '../core/records.js'
import { readYaml } from '../core/yaml.js'

export const corpusPath = (...parts: string[]): string => packagePath('corpus', ...parts)

export async function readYamlAs<T>(schema: z.ZodType<T>, path: string): Promise<T> {
  return validate(schema, await readYaml(path), path)
}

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
