import { ropeTable } from '../../src/model/rope.js'

/**
 * The forward pass in plain float64 loops, to hold the graph against where there is no PyTorch.
 * `hook(state, layer, position)` may change each block's output, and `atSite(state, site, layer, position)` any site.
 * `sites` holds every site's states as [layers][tokens][width], and the pattern as [layers][heads][tokens][keys].
 */
export function plainForward({ architecture, weights }, ids, hook = (state) => state, atSite = (state) => state) {
  const { hidden, heads, kvHeads, headSize, normEpsilon, rope } = architecture
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0)
  const add = (a, b) => a.map((value, i) => value + b[i])
  const split = (x, size) => Array.from({ length: x.length / size }, (_, i) => x.slice(i * size, (i + 1) * size))
  const linear = (x, name) =>
    split(weights[`${name}.weight`], x.length).map((row, i) => dot(x, row) + (weights[`${name}.bias`]?.[i] ?? 0))
  const norm = (x, name) => {
    const size = Math.sqrt(dot(x, x) / x.length + normEpsilon)
    return x.map((value, i) => (value / size) * weights[`${name}.weight`][i])
  }
  const rotate = (x, position) => {
    const [cos, sin] = ['cos', 'sin'].map((wave) => ropeTable(rope, headSize, wave, position, 1))
    const half = headSize / 2
    return x.map((value, i) => value * cos[i % half] + (i < half ? -x[i + half] : x[i - half]) * sin[i % half])
  }

  const sites = { pattern: [] }
  const at = (site, layer, position, state) => {
    sites[site] ??= []
    sites[site][layer] ??= []
    sites[site][layer][position] = atSite(state, site, layer, position)
    return sites[site][layer][position]
  }

  let states = ids.map((id, position) =>
    at('embedding', 0, position, [...weights['model.embed_tokens.weight'].slice(id * hidden, (id + 1) * hidden)]),
  )
  const layers = architecture.slidingWindows.map((window, layer) => {
    const block = `model.layers.${layer}`
    states = states.map((x, position) => at('block-input', layer, position, x))
    sites.pattern[layer] = Array.from({ length: heads }, () => [])
    const project = (part) =>
      states.map((x, position) =>
        split(linear(norm(x, `${block}.input_layernorm`), `${block}.self_attn.${part}_proj`), headSize).map((head) =>
          part === 'v'
            ? head
            : rotate(architecture.qkNorm ? norm(head, `${block}.self_attn.${part}_norm`) : head, position),
        ),
      )
    const [queries, keys, values] = ['q', 'k', 'v'].map(project)
    states = states.map((x, position) => {
      const first = window ? Math.max(0, position + 1 - window) : 0
      const mixed = queries[position].flatMap((query, head) => {
        const shared = Math.floor(head / (heads / kvHeads))
        const shares = keys
          .slice(first, position + 1)
          .map((key) => Math.exp(dot(query, key[shared]) / Math.sqrt(headSize)))
        const total = shares.reduce((a, b) => a + b)
        sites.pattern[layer][head][position] = ids.map((_, key) => (shares[key - first] ?? 0) / total)
        return query.map(
          (_, i) => shares.reduce((sum, share, j) => sum + share * values[first + j][shared][i], 0) / total,
        )
      })
      const own = (site, state) => at(site, layer, position, state)
      const middle = add(x, own('attention', linear(own('heads', mixed), `${block}.self_attn.o_proj`)))
      const normed = norm(middle, `${block}.post_attention_layernorm`)
      const up = linear(normed, `${block}.mlp.up_proj`)
      const gated = linear(normed, `${block}.mlp.gate_proj`).map((gate, i) => (gate / (1 + Math.exp(-gate))) * up[i])
      const transformed = own('mlp', linear(own('neurons', gated), `${block}.mlp.down_proj`))
      return own('block', hook(add(middle, transformed), layer, position))
    })
    return states
  })
  const normed = states.map((x, position) => at('final-norm', layers.length - 1, position, norm(x, 'model.norm')))
  const logits = linear(normed.at(-1), architecture.tiedEmbeddings ? 'model.embed_tokens' : 'lm_head')
  return { layers, sites, logits, last: layers.flatMap((layer) => layer.at(-1)) } // layers: [layers, tokens, hidden]
}
