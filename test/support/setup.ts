import fc from 'fast-check'

process.env.ORT_DISABLE_TELEMETRY = '1'
fc.configureGlobal({ seed: 1, numRuns: 100 })
