import type { Maker } from './tree-words.js'

export interface Pen<Element> {
  svg: Maker<Element>
  colours: Record<'paper' | 'shade' | 'text' | 'faint' | 'flagged' | 'safe' | 'match' | 'baited', string>
}

export interface Drawing<Element> {
  width: number
  height: number
  marks: Element
}

export function drawTree<Element>(pen: Pen<Element>, tree: readonly object[]): Drawing<Element>
export function drawLegend<Element>(
  pen: Pen<Element>,
  tree: readonly object[],
): (Drawing<Element> & { meaning: string })[]
