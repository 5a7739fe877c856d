// Everything on the page is built here, and a string only ever becomes a text node.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name.replace(/^on/, ''), value)
    else if (value !== undefined && value !== false) node.setAttribute(name, value === true ? '' : value)
  }
  return fill(node, children)
}

/** Lists are flattened, and false, null and undefined left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Number.POSITIVE_INFINITY).filter((child) => child || child === 0))
  return node
}

export const h = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children)

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children)

export const button = (label, onclick, attributes = {}) =>
  h('button', { type: 'button', onclick, ...attributes }, label)

export const badge = (action) => h('span', { class: `badge ${action}` }, action)

/** A caller's own name for something, kept from reordering the text around it. */
export const named = (text) => h('bdi', { class: 'name' }, text)

export const note = (...text) => h('p', { class: 'note' }, text)

export const empty = (...text) => h('p', { class: 'empty' }, text)

export const failure = (error) => h('p', { class: 'failure', role: 'alert' }, error.message)

export const labelled = (text, control) => h('label', { class: 'field' }, h('span', {}, text), control)

export function select(options, attributes = {}, chosen = '') {
  const items = Object.entries(options).map(([value, text]) => h('option', { value, selected: value === chosen }, text))
  return h('select', attributes, items)
}

/** Fills `node` with what `work` gives, or with its error. Of two that overlap, the later one wins. */
export function loader(node) {
  let latest = 0
  return async (work) => {
    const own = ++latest
    node.setAttribute('aria-busy', 'true')
    const content = await work().catch(failure)
    if (own === latest) fill(node, content).removeAttribute('aria-busy')
  }
}

export const decimal = (value) => value.toFixed(2).replace('-', '−')
export const short = (value) => String(Number(value.toFixed(2))).replace('-', '−')
export const percent = (share) => `${Number((100 * share).toFixed(1))}%`
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`
export const pValue = (p) => (p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`)
