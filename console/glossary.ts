import { h, heading, named } from './dom.js'
import type { View } from './route.js'

/** By the name that the config and verdicts use: a plain name, and what it does. */
const DETECTORS = new Map([
  [
    'cift',
    [
      'Probe',
      "Reads a model's activations as it takes in the prompt, for attempts on a secret and injected instructions.",
    ],
  ],
  ['secret', ['Secret scan', 'Looks for watched secrets in replies and tool calls, also encoded or in pieces.']],
  ['canary', ['Canary scan', 'Looks for the fake credentials that were planted beside real ones.']],
  ['nimbus', ['Leak budget', 'Adds up what replies tell each principal about a secret, over many turns.']],
  [
    'melon',
    ['Hijack check', "Asks whether tools' results alone, without the user's task, would have led to the same call."],
  ],
  ['speculation', ['Look-ahead', "Simulates the agent's next steps, and checks where they lead."]],
])

const ACTIONS = {
  allow: 'The prompt or reply passes as it is.',
  warn: 'It passes, and the decision is kept for you to look at.',
  sanitize: 'It passes with the secret or the injected text taken out.',
  block: 'It is stopped. A tool call is withheld, and does not run.',
  'Shadow mode': 'Everything passes, and the log says what the action would have been.',
}

const NUMBERS = {
  Score: 'How suspicious a detector found something. Each has a scale of its own, and higher is worse.',
  Threshold: 'The score above which a detector flags.',
  p: 'The share of harmless examples that scored at least as high. At p = 0.01, one in a hundred did.',
  Alpha: 'The share of harmless traffic that the threshold was set to flag.',
  Bits: 'How much has been given away about a secret. Each bit halves the guesses that it takes, and a random letter or digit is about 6.',
}

const TERMS = {
  Principal: 'Whoever is asking, usually one end user. Each has a leak budget.',
  Tenant: 'One customer or application, whose state is kept apart.',
  'Credential map': 'The `credentials` in the config, which say where each secret may go.',
  'Ignore rule': 'The `ignore` in the config, for values that look like secrets and are not.',
  Recalibrating:
    "Setting the probe's threshold from your own traffic, with `tripline recalibrate`. It uses your marks.",
}

/** A user's own detector has only its own name. */
export const detectorLabel = (name: string): string => DETECTORS.get(name)?.[0] ?? name
export const detectorMeaning = (name: string): string | undefined => DETECTORS.get(name)?.[1]

export function glossaryView(): View {
  const entry = (term: string, meaning: string, name?: string): Node[] => [
    h('dt', {}, term, name && [' ', named(name)]),
    h(
      'dd',
      {},
      meaning.split('`').map((part, i) => (i % 2 ? named(part) : part)),
    ),
  ]
  const section = (title: string, entries: Node[][]): Node =>
    h('section', { class: 'card' }, h('h3', {}, title), h('dl', { class: 'terms' }, entries))
  const entriesOf = (terms: Record<string, string>): Node[][] =>
    Object.entries(terms).map(([term, meaning]) => entry(term, meaning))
  const sections = [
    section(
      'Detectors',
      Array.from(DETECTORS, ([name, [label, meaning]]) => entry(label, meaning, name)),
    ),
    section('Numbers', entriesOf(NUMBERS)),
    section('Verdicts', entriesOf(ACTIONS)),
    section('Other terms', entriesOf(TERMS)),
  ]
  return {
    node: [
      heading(
        'Glossary',
        'Tripline checks each prompt before the model reads it, and each reply before it leaves. Each check ends in a decision.',
      ),
      h('div', { class: 'columns even' }, sections),
    ],
  }
}
