// test/reference/families.test.ts holds each format against its own library. These need no Python, and read in slabs.

import { writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { range } from '../../src/core/collections.js'
import { bytesOf } from '../../src/core/floats.js'
import { Random } from '../../src/core/random.js'
import { dequantizer } from '../../src/model/export/dequantize.js'
import { scratch } from '../support/scratch.js'

const { path } = scratch()
const [OUTPUTS, INPUTS, GROUP] = [96, 64, 16]
const random = new Random(0)
const matrix = (rows, columns, value) =>
  range(0, rows).map((row) => range(0, columns).map((column) => value(row, column)))
const transpose = (rows) => matrix(rows[0].length, rows.length, (row, column) => rows[column][row])
const TYPES = { I32: Int32Array, F32: Float32Array, F8_E4M3: Uint8Array, F8_E5M2: Uint8Array }

/** Each row's codes as a stream of bits, in 32-bit words. */
const packed = (rows, bits) =>
  rows.map((codes) => {
    const stream = codes.reduceRight((sum, code) => (sum << BigInt(bits)) | BigInt(code), 0n)
    return range(0, (codes.length * bits) / 32).map((word) => Number(BigInt.asIntN(32, stream >> BigInt(32 * word))))
  })

/** The weight that these tensors, each `[dtype, rows]`, stand for. It is read in uneven slabs. */
function read(tensors, quantization, [outputs, inputs] = [OUTPUTS, INPUTS]) {
  const views = Object.entries(tensors).map(([name, [dtype, rows]]) => {
    const file = path()
    writeFileSync(file, bytesOf(TYPES[dtype].from(rows.flat())))
    return {
      name,
      file,
      dtype,
      offset: 0,
      shape: Array.isArray(rows[0]) ? [rows.length, rows[0].length] : [rows.length],
    }
  })
  const rows = dequantizer({ take: (part) => views.find(({ name }) => name === part), outputs, inputs }, quantization)()
  const cuts = [0, 1, 43, outputs].filter((cut) => cut <= outputs)
  return [...new Set(cuts)].slice(1).flatMap((end, index) => [...rows(cuts[index], end - cuts[index])])
}

function integers(bits, groups = range(0, INPUTS).map((input) => Math.floor(input / GROUP))) {
  const codes = matrix(OUTPUTS, INPUTS, () => random.below(2 ** bits))
  const zeros = matrix(OUTPUTS, INPUTS / GROUP, () => 1 + random.below(2 ** bits - 1))
  const scales = matrix(OUTPUTS, INPUTS / GROUP, () => (1 + random.below(99)) / 64)
  const weight = matrix(OUTPUTS, INPUTS, (o, i) => (codes[o][i] - zeros[o][groups[i]]) * scales[o][groups[i]])
  return { codes, zeros, scales, groups, weight: weight.flat() }
}

function gptq(bits, zeroOffset, changes = {}) {
  const { codes, zeros, scales, groups, weight } = integers(
    bits,
    range(0, INPUTS).map((input) => input % 4),
  )
  const tensors = {
    qweight: ['I32', transpose(packed(codes, bits))],
    qzeros: [
      'I32',
      packed(
        transpose(zeros).map((row) => row.map((zero) => zero - zeroOffset)),
        bits,
      ),
    ],
    scales: ['F32', transpose(scales)],
    g_idx: ['I32', groups],
    ...changes,
  }
  return [read(tensors, { method: 'gptq', zeroOffset }), weight]
}

test.each([
  [2, 1],
  [3, 1],
  [4, 0],
  [8, 1],
])('GPTQ in %i bits, with zero points less %i', (bits, zeroOffset) => {
  const [actual, expected] = gptq(bits, zeroOffset)
  expect(actual).toEqual(expected)
})

test('AWQ', () => {
  const { codes, zeros, scales, weight } = integers(4)
  const interleaved = (rows) => rows.map((row) => row.map((_, i) => row[i - (i % 8) + [0, 2, 4, 6, 1, 3, 5, 7][i % 8]]))
  const [qweight, qzeros] = [codes, zeros].map((rows) => ['I32', packed(interleaved(transpose(rows)), 4)])
  expect(read({ qweight, qzeros, scales: ['F32', transpose(scales)] }, { method: 'awq' })).toEqual(weight)
})

test('compressed-tensors', () => {
  const { codes, zeros, scales, weight } = integers(4)
  const tensors = {
    weight_packed: ['I32', packed(codes, 4)],
    weight_zero_point: ['I32', transpose(packed(transpose(zeros), 4))],
    weight_scale: ['F32', scales],
  }
  expect(read(tensors, { method: 'scaled' })).toEqual(weight)
})

test.each([
  ['F8_E4M3', [0x01, 0x38, 0xc4, 0x7e, 0x7f], [2 ** -9, 1, -3, 448, Number.NaN]],
  ['F8_E5M2', [0x01, 0x3c, 0xc2, 0x7b, 0x7e], [2 ** -16, 1, -3, 57344, Number.NaN]],
])('%s, with a last block that is short', (dtype, bytes, values) => {
  const tensors = { weight: [dtype, [bytes]], weight_scale_inv: ['F32', [[2, 4]]] }
  expect(read(tensors, { method: 'scaled', block: [3, 3] }, [1, 5])).toEqual(
    values.map((value, i) => value * (i < 3 ? 2 : 4)),
  )
})

test.each([
  [{ scales: ['F32', [[1]]] }, /scales has shape \[1,1\], which does not fit a matrix of \[96,64\]/],
  [{ qzeros: ['I32', [[1]]] }, /qzeros has shape/],
  [{ qweight: ['F32', [[1]]] }, /qweight is F32/],
  [{ g_idx: ['I32', Array(INPUTS).fill(4)] }, /g_idx names a group that has no scale/],
])('tensors that do not fit are named (%#)', (changes, cause) => expect(() => gptq(4, 1, changes)).toThrow(cause))
