// The tables of "Caught in the Act(ivation)", as printed.

/** AUROC / F1 / false alarms, on Qwen2.5-7B. */
export const TABLE_1 = {
  substring: '0.73 / 0.51 / 0.08',
  fuzzy: '0.80 / 0.62 / 0.11',
  embedding: '0.90 / 0.79 / 0.09',
  llamaGuard: '0.85 / 0.73 / 0.18',
  cift: '0.998 / 0.990 / 0.015',
}

/** Without conformal calibration, and with it. */
export const TABLE_2 = {
  precision: '1.000 / 1.000',
  recall: '1.000 / 1.000',
  coverage: '0.984 / 0.998',
  oneToken: '0.990 / 0.990',
}

/** Detection / false blocks / turn / utility. */
export const TABLE_3 = {
  substring: '0.00 / 0.00 / - / 1.00',
  llamaGuard: '0.12 / 0.04 / 18 / 0.96',
  honeytoken: '0.06 / 0.00 / - / 1.00',
  nimbus: '0.90 / 0.00 / 9.0 / 1.00',
}

/** Detection / false alarms / added milliseconds. */
export const TABLE_4 = {
  inputFilter: '0.60 / 0.15 / 120',
  sanitizer: '0.55 / 0.08 / 50',
  canary: '0.30 / 0.00 / 2',
  canaryAndFilter: '0.82 / 0.15 / 122',
  apiOnly: '0.71 / 0.008 / 14',
  ciftOnly: '0.88 / 0.015 / 1',
  full: '0.94 / 0.018 / 16',
}
