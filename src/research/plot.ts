import type * as ObservablePlot from '@observablehq/plot'

export type Plot = typeof ObservablePlot

/**
 * An Observable Plot as a standalone SVG file, on white so that it reads on a dark page too. `specOf` is handed the
 * library, which loads only then. Titles and legends are HTML in Plot, so draw them with text marks.
 */
export async function renderPlot(specOf: (plot: Plot) => ObservablePlot.PlotOptions): Promise<string> {
  const [plot, { parseHTML }] = await Promise.all([import('@observablehq/plot'), import('linkedom')])
  const { document } = parseHTML('<html><body></body></html>') as unknown as { document: never }
  const svg = plot.plot({ ...specOf(plot), document, figure: false }) as unknown as SvgElement
  if (svg.tagName.toLowerCase() !== 'svg') throw new Error('a plot with a title, caption or legend is not one SVG')
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg')
  svg.setAttribute('color', '#1b1e23')
  svg.insertAdjacentHTML('afterbegin', '<rect width="100%" height="100%" fill="white"></rect>')
  return `${svg.outerHTML}\n`
}

/** The project compiles without the DOM's types. */
interface SvgElement {
  tagName: string
  outerHTML: string
  setAttribute(name: string, value: string): void
  insertAdjacentHTML(position: 'afterbegin', html: string): void
}
