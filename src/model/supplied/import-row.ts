import { resolve } from 'node:path'
import { z } from 'zod'
import { isRecord } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { fields, labelSchema } from '../../core/input-schema.js'
import { validate } from '../../core/json.js'
import { extraOf } from '../../core/row-fields.js'
import type { ActivationRow } from '../activations.js'
import { parseSupplied, type SuppliedRequest } from './request.js'
import { readStatesFile } from './states-file.js'

const name = z.union([z.string(), z.number().transform(String)]).transform((text) => text || undefined)
const listingSchema = fields({
  file: z.string().optional(),
  label: labelSchema,
  group: name.optional(),
  source: name.optional(),
})

export interface ImportRow extends Pick<ActivationRow, 'label' | 'group' | 'source' | 'extra'> {
  request: SuppliedRequest
  path?: string
}

/**
 * One row of an import: the body of a supplied check with its label, over `usual`. In place of `activations` it may
 * name a `file`, relative to `folder`, that holds the stack's safetensors or its JSON reply.
 */
export async function readImportRow(row: unknown, usual: object, folder: string): Promise<ImportRow> {
  const { file, ...info } = validate(listingSchema, row, '')
  const entries = [usual, row]
    .flatMap((source) => (isRecord(source) ? Object.entries(source) : []))
    .filter(([, value]) => value !== undefined && value !== null)
  const given = Object.fromEntries(entries.map(([key, value]) => [key.trim().toLowerCase(), value]))
  if (file && given.activations) throw new TriplineError('bad-input', 'has both file and activations; keep one')
  const path = file && resolve(folder, file)
  const request = parseSupplied(path ? await readStatesFile(path, given) : given)
  const others = Object.entries(given).filter(([key]) => key !== 'file' && !(key in request))
  return { ...info, ...extraOf(Object.fromEntries(others)), path, request }
}
