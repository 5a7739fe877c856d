import { TriplineError } from '../../src/core/errors.js'

/** The page with new text between `<!-- name -->` and `<!-- /name -->`. */
export function withSection(page: string, name: string, text: string): string {
  const [opening, closing] = [`<!-- ${name} -->`, `<!-- /${name} -->`]
  const [start, end] = [page.indexOf(opening), page.indexOf(closing)]
  if (start < 0 || end < start) throw new TriplineError('bad-input', `the page has no ${opening} before a ${closing}`)
  return `${page.slice(0, start)}${opening}\n\n${text}\n\n${page.slice(end)}`
}
