export type Child<Element> = Element | string | false | undefined | Child<Element>[]

/** Attributes and children that are false or undefined are left out. */
export type Maker<Element> = (
  tag: string,
  attributes: Record<string, string | number | false | undefined>,
  ...children: Child<Element>[]
) => Element

export function tallyOf(tree: readonly object[]): string
export function treeList<Element>(h: Maker<Element>, tree: readonly object[]): Element | false
