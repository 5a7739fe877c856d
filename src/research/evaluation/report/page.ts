import { groupBy } from '../../../core/collections.js'
import { writeAtomically } from '../../../core/files.js'
import type { AttackKind, SliceFigures, TaskFigures } from '../figures.js'
import { documentOf, type Html, html, picture, tableOf } from './html.js'
import { type Curve, ratePlot, rocPlot, scorePlot } from './plots.js'
import type { LeftOutRow, Report, ReportedMistake, ReportSection, TaskDetail } from './report.js'
import { figuresTable, methodsIn, overallTable, SLICINGS, type Slicing, shownTasks, TASK_TITLES } from './tables.js'

const PLOTTED_SLICES = 30
const LISTED_ROWS = 200

const KEY = `Recall, false alarms and F1 are at the one calibrated threshold. In brackets are 95% intervals, resampled by
group. A star marks a source with one class, which is ranked against the other class of the same channel.`

async function slicingPart(figures: TaskFigures, slicing: Slicing, withPlots: boolean): Promise<Html> {
  const slices = Object.entries(figures[slicing])
  const table = tableOf(figuresTable(SLICINGS[slicing], slices))
  if (!withPlots || slices.length < 2) return table
  const size = ([, { attacks, harmless }]: [string, SliceFigures]): number => attacks + harmless
  const largest = new Set(slices.toSorted((a, b) => size(b) - size(a)).slice(0, PLOTTED_SLICES))
  const plotted = slices.filter((slice) => largest.has(slice))
  const by = SLICINGS[slicing].toLowerCase()
  return html`${table}<div class="plots">
${figures.overall.attacks > 0 && picture(await ratePlot(plotted, 'recall'), `Recall by ${by}`)}
${figures.overall.harmless > 0 && picture(await ratePlot(plotted, 'falseAlarms'), `False alarms by ${by}`)}
</div>\n`
}

function slicingParts(figures: TaskFigures, withPlots: boolean): Promise<Html[]> {
  return Promise.all((Object.keys(SLICINGS) as Slicing[]).map((slicing) => slicingPart(figures, slicing, withPlots)))
}

/** Whether a text is taller than its box. Some browsers show no scroll bar, so the page says so in words. */
const overflows = (text: string): boolean => (text.match(/.{1,120}\n?|\n/g)?.length ?? 0) > 9

function mistakesPart({ missed, falseAlarms }: TaskDetail): Html[] {
  const itemOf = ({ id, source, channel, score, threshold, text }: ReportedMistake): Html =>
    html`<div class="quiet">${id} · ${source} · ${channel} · score ${score.toFixed(3)}, threshold ${threshold.toFixed(3)}${overflows(text) && ' · scroll for the whole text'}</div>
<pre dir="auto">${text}</pre>\n`
  return Object.entries({ 'Worst misses': missed, 'Worst false alarms': falseAlarms }).map(
    ([title, mistakes]) => html`<h3>${title}</h3>\n${mistakes.length ? mistakes.map(itemOf) : html`<p>None.</p>`}`,
  )
}

async function taskPart(report: Report, task: AttackKind): Promise<Html> {
  const methods = report.contenders.flatMap(({ name, figures: { [task]: figures }, details }) =>
    figures ? { name, figures, detail: details[task] } : [],
  )
  const curves = methods.flatMap(({ name, figures: { overall }, detail }): Curve[] =>
    overall.recall && overall.falseAlarms
      ? [{ name, points: detail.roc, at: [overall.falseAlarms.value, overall.recall.value] }]
      : [],
  )
  const [main, ...others] = methods
  const baselines = others.map(
    async ({ name, figures, detail }) =>
      html`<details><summary>${name}</summary>${await slicingParts(figures, false)}${mistakesPart(detail)}</details>\n`,
  )
  return html`<h2>${TASK_TITLES[task]}</h2>
${tableOf(overallTable(methodsIn(report, task)))}
<div class="plots">
${curves.length > 0 && picture(await rocPlot(curves), 'ROC curves')}
${main.detail.histogram.length > 0 && picture(await scorePlot(main.detail.histogram), `The scores of ${main.name}`)}
</div>
<p class="quiet">${curves.length > 0 && 'A dot is a calibrated threshold. '}The histogram: ${main.name}.</p>
<h3>By slice: ${main.name}</h3>
${await slicingParts(main.figures, true)}${mistakesPart(main.detail)}
${others.length > 0 && html`<h3>By slice: the other detectors</h3>${await Promise.all(baselines)}`}`
}

function anyHeadPart(report: Report): Html | false {
  const methods = methodsIn(report, 'anyHead')
  return (
    methods.length > 0 &&
    html`<h2>Both heads together</h2>
<p>A row is flagged if either head flags it, so these are the false alarms that a user would see.</p>
${tableOf(overallTable(methods))}${tableOf(figuresTable(`${methods[0][0]}, by source`, Object.entries(methods[0][1].bySource)))}`
  )
}

function leftOutPart(leftOut: LeftOutRow[]): Html | false {
  const rows = [...groupBy(leftOut, ({ reason }) => reason)].map(([reason, members]) => {
    const ids = members.slice(0, LISTED_ROWS).map(({ id }) => id)
    return [reason, String(members.length), ids.join(', ') + (members.length > LISTED_ROWS ? ', …' : '')]
  })
  const isCut = rows.length > LISTED_ROWS || rows.some(([, count]) => Number(count) > LISTED_ROWS)
  return (
    rows.length > 0 &&
    html`<h2 id="left-out">Rows left out</h2>
${tableOf({ header: ['Why', 'Rows', 'Ids'], rows: rows.slice(0, LISTED_ROWS) })}${isCut && html`<p>The JSON report lists them all.</p>`}`
  )
}

function sectionPart({ title, prose, table, svg }: ReportSection): Html {
  const paragraphs = prose?.split(/\n\s*\n/).map((paragraph) => html`<p>${paragraph}</p>\n`)
  return html`<h2>${title}</h2>\n${paragraphs}${table && tableOf(table)}${svg && picture(svg, title)}\n`
}

/** One page that needs no network and no script. */
export async function renderReport(report: Report): Promise<string> {
  const { title, notes, contenders, leftOut, sections } = report
  const missing = new Set(leftOut.map(({ id }) => id)).size
  return documentOf(title, [
    html`<ul>${notes.map((note) => html`<li>${note}</li>\n`)}
${missing > 0 && html`<li><a href="#left-out">Rows left out of some or all figures: ${missing}</a>.</li>`}</ul>`,
    contenders.length > 0 && html`<p class="quiet">${KEY}</p>`,
    await Promise.all(shownTasks(report).map((task) => taskPart(report, task))),
    anyHeadPart(report),
    leftOutPart(leftOut),
    sections.map(sectionPart),
  ])
}

/** `stem` with `.json` and `.html`. An ending of either kind on it is dropped first. */
export function reportPaths(stem: string): { json: string; html: string } {
  const bare = stem.replace(/\.(json|html?)$/i, '')
  return { json: `${bare}.json`, html: `${bare}.html` }
}

/** Writes the report as JSON and as a page, side by side. */
export async function saveReport(stem: string, report: Report): Promise<{ json: string; html: string }> {
  const paths = reportPaths(stem)
  await writeAtomically(paths.json, `${JSON.stringify(report)}\n`)
  await writeAtomically(paths.html, await renderReport(report))
  return paths
}
