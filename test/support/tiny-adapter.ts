import { mkdirSync, writeFileSync } from 'node:fs'
import { Random } from '../../src/core/random.js'
import { peftFiles } from '../../src/model/adapters.js'
import { expectedShapes } from '../../src/model/block.js'
import { writeSafetensors } from './tiny-model.js'

/** Writes a random LoRA adapter as PEFT would. The result's `merge` is an `edit` for `writeTinyModel`. */
export function writeTinyAdapter(
  folder,
  architecture,
  { rank = 4, alpha = 8, modules = /_proj/, seed = 1, config = {}, edit } = {},
) {
  const random = new Random(seed)
  const matrix = (module, part, shape) => ({
    name: `base_model.model.${module}.lora_${part}.weight`,
    shape,
    values: Float32Array.from({ length: shape[0] * shape[1] }, () => 0.1 * random.normal()),
  })
  const pairs = new Map()
  for (const [name, [outputs, inputs]] of expectedShapes(architecture)) {
    const module = name.replace('.weight', '')
    if (inputs && modules.test(name))
      pairs.set(name, [matrix(module, 'A', [rank, inputs]), matrix(module, 'B', [outputs, rank])])
  }
  const tensors = [...pairs.values()].flat()
  edit?.(tensors)
  mkdirSync(folder, { recursive: true })
  const files = peftFiles(folder)
  writeFileSync(files.config, JSON.stringify({ peft_type: 'LORA', r: rank, lora_alpha: alpha, ...config }))
  writeSafetensors(files.weights, tensors)

  function merge(weights) {
    for (const { name, shape, values } of weights.filter((weight) => pairs.has(weight.name))) {
      const [down, up] = pairs.get(name).map((part) => part.values)
      const [outputs, inputs] = shape
      for (let o = 0; o < outputs; o++)
        for (let r = 0; r < rank; r++)
          for (let i = 0; i < inputs; i++)
            values[o * inputs + i] += (alpha / rank) * up[o * rank + r] * down[r * inputs + i]
    }
  }
  return { folder, merge }
}
