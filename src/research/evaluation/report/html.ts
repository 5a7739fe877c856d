import { raw, html as template } from 'hono/html'
import type { HtmlEscapedString } from 'hono/utils/html'
import type { ReportTable } from './report.js'

/** Markup that is already escaped. */
export type Html = HtmlEscapedString

type Content = Html | string | number | false | undefined | Content[]

/** A template whose values are escaped. Hono's gives a promise only if a value is one, which this type rules out. */
export const html = template as (strings: TemplateStringsArray, ...values: Content[]) => Html

/** As an image, an SVG can run no script and fetch nothing. */
export function picture(svg: string, description: string): Html {
  return html`<img alt="${description}" src="data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')}">`
}

function cellOf(text: string): Html {
  const interval = / \([\d.%]+ to [\d.%]+\)$/.exec(text)
  return interval
    ? html`<td>${text.slice(0, interval.index)}<small>${interval[0]}</small></td>`
    : html`<td>${text}</td>`
}

export function tableOf({ header, rows }: ReportTable): Html {
  return html`<div class="table"><table><thead><tr>${header.map((name) => html`<th>${name}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map(cellOf)}</tr>\n`)}</tbody></table></div>\n`
}

const STYLE = raw(`
body { font: 15px/1.5 system-ui, sans-serif; color: #1b1e23; background: #fff; max-width: 1020px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d5d9e0 }
h3 { margin: 1.8rem 0 .5rem }
img { max-width: 100% }
small, .quiet { color: #5b6472 }
small { white-space: nowrap }
.table { overflow-x: auto; margin: .6rem 0 }
.table > svg { max-width: max(100%, 1000px); height: auto }
table { border-collapse: collapse; width: 100%; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .25rem .6rem .25rem 0; border-bottom: 1px solid #e6e9ee }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #f4f6f8; padding: .5rem .7rem; margin: .1rem 0 .7rem; max-height: 14em; overflow-y: auto; font-size: 13px }
summary { cursor: pointer; margin: .4rem 0 }
.plots { display: flex; flex-wrap: wrap; gap: 0 16px; align-items: start }
`)

export function documentOf(title: string, body: Content): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${STYLE}</style>
</head>
<body>
<h1>${title}</h1>
${body}
</body>
</html>
`.toString()
}
