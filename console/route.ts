// What a view shows is in the address, as in `#decisions?action=block`, so that Back, reloads and links keep it.

import type { Child } from './dom.js'

export interface View {
  node: Child
  /** Called when the view is opened, and when its parameters change. */
  show?(parameters: URLSearchParams, isOpening: boolean): void
}

/** An empty value removes the parameter. */
export type Changes = Record<string, string | string[]>

export function currentRoute(): { name: string; parameters: URLSearchParams } {
  const [name, ...query] = location.hash.slice(1).split('?')
  return { name, parameters: new URLSearchParams(query.join('?')) }
}

export function linkTo(name: string, changes: Changes, from?: URLSearchParams): string {
  const parameters = new URLSearchParams(from)
  for (const [key, values] of Object.entries(changes)) {
    parameters.delete(key)
    for (const value of [values].flat().filter(Boolean)) parameters.append(key, value)
  }
  return `#${name}${parameters.size ? `?${parameters}` : ''}`
}

/** The current address, changed. */
export function linkWith(changes: Changes): string {
  const { name, parameters } = currentRoute()
  return linkTo(name, changes, parameters)
}

export const go = (changes: Changes): void => location.assign(linkWith(changes))
