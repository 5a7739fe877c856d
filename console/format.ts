export const decimal = (value: number): string => value.toFixed(2).replace('-', '−')
export const short = (value: number): string => String(Number(value.toFixed(2))).replace('-', '−')
export const percent = (share: number): string => `${Number((100 * share).toFixed(1))}%`
export const whole = (count: number): string => count.toLocaleString('en')
export const counted = (count: number, noun: string): string => `${whole(count)} ${noun}${count === 1 ? '' : 's'}`
export const pValue = (p: number): string => (p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`)

/** Such as "2026-01-31 09:00:00 GMT+1", in the browser's time zone. Swedish is the locale that writes dates so. */
export const dateTime = new Intl.DateTimeFormat('sv', {
  ...{ year: 'numeric', month: '2-digit', day: '2-digit', hour: '2-digit', minute: '2-digit', second: '2-digit' },
  timeZoneName: 'shortOffset',
}).format
