import { create, type MessageInitShape, toBinary } from '@bufbuild/protobuf'
import {
  type AttributeProtoSchema,
  AttributeProto_AttributeType as AttributeType,
  TensorProto_DataLocation as DataLocation,
  TensorProto_DataType as DataType,
  ModelProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from 'onnx-buf'
import { range } from '../../core/collections.js'
import { TriplineError } from '../../core/errors.js'
import { bytesOf } from '../../core/floats.js'
import { type StoredTensor, WEIGHTS_FILE } from '../export/manifest.js'

const TYPES = {
  float32: DataType.FLOAT,
  float16: DataType.FLOAT16,
  int8: DataType.INT8,
  uint8: DataType.UINT8,
  int32: DataType.INT32,
  int64: DataType.INT64,
  bool: DataType.BOOL,
}
export type ValueType = keyof typeof TYPES

/** A bare number is an integer attribute. */
type Attributes = Record<string, number | number[] | { float: number }>
type Shape = (number | string)[]
type ValueInfo = MessageInitShape<typeof ValueInfoProtoSchema>
type Initializer = MessageInitShape<typeof TensorProtoSchema>
type Attribute = MessageInitShape<typeof AttributeProtoSchema>

function attribute([name, value]: [string, Attributes[string]]): Attribute {
  if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value.map(BigInt) }
  return typeof value === 'number'
    ? { name, type: AttributeType.INT, i: BigInt(value) }
    : { name, type: AttributeType.FLOAT, f: value.float }
}

function valueInfo(name: string, type: ValueType, shape: Shape): ValueInfo {
  const dim = shape.map((size) => ({
    value:
      typeof size === 'string'
        ? { case: 'dimParam' as const, value: size }
        : { case: 'dimValue' as const, value: BigInt(size) },
  }))
  return { name, type: { value: { case: 'tensorType', value: { elemType: TYPES[type], shape: { dim } } } } }
}

function unshaped(name: string, type: ValueType): ValueInfo {
  return { name, type: { value: { case: 'tensorType', value: { elemType: TYPES[type] } } } }
}

function floatList(name: string): ValueInfo {
  return { name, type: { value: { case: 'sequenceType', value: { elemType: unshaped(name, 'float32').type } } } }
}

/** Collects ONNX nodes. Values are their names; weights stay in the export's file and are referred to by offset. */
export class GraphBuilder {
  #nodes: MessageInitShape<typeof NodeProtoSchema>[] = []
  readonly #inputs: ValueInfo[] = []
  readonly #outputs: ValueInfo[] = []
  readonly #initializers = new Map<string, Initializer>()
  /** Where weights go: with the graph's initializers, or in a case of a `switch` with its own. */
  #weights = this.#initializers
  /** The nodes made so far, in the graph and in each subgraph that is being made. */
  readonly #scopes = [new Map<string, string[]>()]
  #nodeCount = 0
  #givenInputs: Record<string, string> = {}

  constructor(readonly stored: Record<string, StoredTensor> = {}) {}

  input(name: string, type: ValueType, shape: Shape): string {
    if (Object.hasOwn(this.#givenInputs, name)) return this.#givenInputs[name]
    if (!this.#inputs.some((input) => input.name === name)) this.#inputs.push(valueInfo(name, type, shape))
    return name
  }

  /** What `make` makes takes these values in place of the inputs of their names. */
  withInputs(values: Record<string, string>, make: () => string): string {
    this.#givenInputs = values
    const made = make()
    this.#givenInputs = {}
    return made
  }

  output(name: string, value: string, shape: Shape, type: ValueType = 'float32'): void {
    this.#nodes.push({ opType: 'Identity', input: [value], output: [name] })
    this.#outputs.push(valueInfo(name, type, shape))
  }

  weight(name: string): string {
    if (!this.stored[name]) throw new TriplineError('bad-artifact', `the export's manifest has no tensor ${name}`)
    const { type, shape, offset, bytes } = this.stored[name]
    const externalData = Object.entries({ location: WEIGHTS_FILE, offset, length: bytes }).map(([key, value]) => ({
      key,
      value: String(value),
    }))
    this.#weights.set(name, {
      name,
      dataType: TYPES[type],
      dims: shape.map(BigInt),
      dataLocation: DataLocation.EXTERNAL,
      externalData,
    })
    return name
  }

  constant(name: string, type: ValueType, shape: number[], data: ArrayBufferView): string {
    this.#initializers.set(name, {
      name,
      dataType: TYPES[type],
      dims: shape.map(BigInt),
      rawData: bytesOf(data).slice(),
    })
    return name
  }

  float(value: number): string {
    return this.constant(`float(${value})`, 'float32', [], Float32Array.of(value))
  }

  integer(value: number): string {
    return this.constant(`integer(${value})`, 'int64', [], BigInt64Array.of(BigInt(value)))
  }

  integers(...values: number[]): string {
    return this.constant(`integers(${values})`, 'int64', [values.length], BigInt64Array.from(values, BigInt))
  }

  /** Asking twice for the same node gives the same values, so callers need not pass shared work around. */
  node(name: string, input: string[], attributes: Attributes, outputCount: number): string[] {
    const key = JSON.stringify([name, input, attributes])
    let output = this.#scopes.find((known) => known.has(key))?.get(key)
    if (!output) {
      const dot = name.lastIndexOf('.')
      const [domain, opType] = [name.slice(0, Math.max(0, dot)), name.slice(dot + 1)]
      const id = `${opType}_${this.#nodeCount++}`
      output = range(0, outputCount).map((i) => `${id}:${i}`)
      this.#nodes.push({
        name: id,
        domain,
        opType,
        input,
        output,
        attribute: Object.entries(attributes).map(attribute),
      })
      this.#scopes[this.#scopes.length - 1].set(key, output)
    }
    return output
  }

  op(name: string, input: string[], attributes: Attributes = {}): string {
    return this.node(name, input, attributes, 1)[0]
  }

  /** The float32 value that one of the two functions makes. Only its nodes are run. */
  choose(condition: string, whenTrue: () => string, otherwise: () => string): string {
    return this.#if(condition, [whenTrue, otherwise], false)
  }

  /**
   * The float32 value that `make` gives for an `index` below `count`, found by halving. Each case holds its own
   * weights, which would otherwise all be handed down through every branch at every run.
   */
  switch(index: string, count: number, make: (index: number) => string): string {
    const among = (start: number, end: number): string => {
      if (end - start === 1) return make(start)
      const middle = (start + end) >> 1
      // A constant of the branch's own, for the same reason.
      const bound = this.#ownConstant(middle)
      return this.#if(this.op('Less', [index, bound]), [() => among(start, middle), () => among(middle, end)], true)
    }
    return among(0, count)
  }

  #ownConstant(value: number): string {
    const name = `bound_${this.#nodeCount++}`
    this.#weights.set(name, { name, dataType: TYPES.int64, int64Data: [BigInt(value)] })
    return name
  }

  #if(condition: string, branches: (() => string)[], ownsWeights: boolean): string {
    const attribute = ['then_branch', 'else_branch'].map((name, index) =>
      this.#subgraph(name, [], () => [unshaped(branches[index](), 'float32')], ownsWeights),
    )
    const id = `If_${this.#nodeCount++}`
    this.#nodes.push({ name: id, opType: 'If', input: [condition], output: [id], attribute })
    return id
  }

  /** The float32 values that `make` gives for each index below `count`, joined along `axis`. */
  stack(count: string, axis: number, make: (index: string) => string): string {
    const id = `Loop_${this.#nodeCount++}`
    const [index, goesOn, earlier] = ['index', 'goesOn', 'earlier'].map((name) => `${id}.${name}`)
    const inputs = [valueInfo(index, 'int64', []), valueInfo(goesOn, 'bool', []), floatList(earlier)]
    const body = this.#subgraph('body', inputs, () => [
      unshaped(this.op('Identity', [goesOn]), 'bool'),
      floatList(this.op('SequenceInsert', [earlier, make(index)])),
    ])
    const input = [count, '', this.op('SequenceEmpty', [])]
    this.#nodes.push({ name: id, opType: 'Loop', input, output: [id], attribute: [body] })
    return this.op('ConcatFromSequence', [id], { axis })
  }

  /** What `count` steps make of a float32 [rows, width]. */
  fold(count: string, initial: string, width: number, step: (index: string, value: string) => string): string {
    const id = `Loop_${this.#nodeCount++}`
    const [index, goesOn, value] = ['index', 'goesOn', 'value'].map((name) => `${id}.${name}`)
    const carried = (name: string): ValueInfo => valueInfo(name, 'float32', [`${id}.rows`, width])
    const body = this.#subgraph(
      'body',
      [valueInfo(index, 'int64', []), valueInfo(goesOn, 'bool', []), carried(value)],
      () => [unshaped(this.op('Identity', [goesOn]), 'bool'), carried(step(index, value))],
    )
    this.#nodes.push({ name: id, opType: 'Loop', input: [count, '', initial], output: [id], attribute: [body] })
    return id
  }

  #subgraph(name: string, input: ValueInfo[], make: () => ValueInfo[], ownsWeights = false): Attribute {
    const [nodes, weights] = [this.#nodes, this.#weights]
    const own = new Map<string, Initializer>()
    this.#nodes = []
    if (ownsWeights) this.#weights = own
    this.#scopes.push(new Map())
    const g = { name, input, output: make(), node: this.#nodes, initializer: [...own.values()] }
    this.#scopes.pop()
    this.#nodes = nodes
    this.#weights = weights
    return { name, type: AttributeType.GRAPH, g }
  }

  /** The length of a value's first axis. */
  rowsOf(value: string): string {
    return this.op('Gather', [this.op('Shape', [value]), this.integer(0)])
  }

  cast(value: string, type: ValueType): string {
    return this.op('Cast', [value], { to: TYPES[type] })
  }

  reshape(value: string, ...shape: number[]): string {
    return this.op('Reshape', [value, this.integers(...shape)])
  }

  encode(): Uint8Array {
    const model = create(ModelProtoSchema, {
      irVersion: 10n,
      producerName: 'tripline',
      opsetImport: [
        { domain: '', version: 21n },
        { domain: 'com.microsoft', version: 1n },
      ],
      graph: {
        name: 'decoder',
        node: this.#nodes,
        input: this.#inputs,
        output: this.#outputs,
        initializer: [...this.#initializers.values()],
      },
    })
    return toBinary(ModelProtoSchema, model)
  }
}
