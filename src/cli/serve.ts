import type { Command } from 'commander'
import { MODES, type MonitorSettings } from '../monitor/settings.js'
import { readConfig } from '../server/config.js'
import { Reloader } from '../server/reloader.js'
import { DEFAULT_HOST, DEFAULT_PORT, type ServerSettings } from '../server/settings.js'
import { addMonitorOptions, type MonitorFlags } from './monitor-options.js'
import { choice, detectorsOption, wholeNumber } from './options.js'
import { onProgress, print } from './terminal.js'

interface ServeFlags
  extends MonitorFlags,
    Pick<MonitorSettings, 'mode' | 'shadow'>,
    Pick<ServerSettings, 'host' | 'port' | 'upstream'> {
  store?: string
}

const SIGNALS = { SIGINT: 130, SIGTERM: 143 }

/** Takes over from the handlers that exit at once. A second signal still does. */
function nextSignal(): Promise<string> {
  let isStopping = false
  return new Promise((resolve) => {
    for (const [signal, code] of Object.entries(SIGNALS)) {
      process.removeAllListeners(signal).on(signal, () => {
        if (isStopping) process.exit(code)
        isStopping = true
        resolve(signal)
      })
    }
  })
}

/** Runs the service until a signal stops it. With `orAnyPort`, a port that is in use gives way to a free one. */
export async function serve(flags: ServeFlags, { orAnyPort = false } = {}): Promise<void> {
  const { config: path, host, port, upstream, ...monitorFlags } = flags
  const config = path ? await readConfig(path) : {}
  const [{ openService }, { listen }] = await Promise.all([import('../server/open.js'), import('../server/listen.js')])
  const service = await openService({
    ...config,
    ...monitorFlags,
    usesThreads: true,
    ...(process.stderr.isTTY && { onProgress }),
    server: {
      ...config.server,
      host: host ?? config.server?.host,
      port: port ?? config.server?.port,
      upstream: upstream ?? config.server?.upstream,
    },
  })
  const { url, close } = await listen(service, { orAnyPort })
  const { monitor, metrics, log } = service
  const stopped = nextSignal()
  const reloader = path ? new Reloader(path, service) : undefined
  if (reloader) process.removeAllListeners('SIGHUP').on('SIGHUP', () => reloader.reload())
  metrics.watchProcess()
  const { shadow = false, cift } = service.monitorSettings
  log.info({ url, mode: monitor.mode, detectors: monitor.detectors, shadow }, 'listening')
  if (service.prober?.calibration.shipped && !cift?.action)
    log.warn(
      "cift only warns on a user's turn while its threshold is the shipped one; run `tripline recalibrate`, or set cift.action",
    )
  print(`Listening on ${url} (open it in a browser for the console)`)

  log.info({ signal: await stopped }, 'stopping')
  reloader?.close()
  await close()
  log.info('stopped')
}

export function addServe(program: Command): void {
  const command = program
    .command('serve')
    .option('--host <address>', `any but loopback needs TRIPLINE_API_KEY (default: ${DEFAULT_HOST})`)
    .option('--port <n>', `0 takes a free one (default: ${DEFAULT_PORT})`, wholeNumber(0))
    .option('--upstream <url>', 'an OpenAI-compatible server, ending in /v1; its key is TRIPLINE_UPSTREAM_KEY')
    .option('--store <place>', 'a SQLite file, a redis:// URL or memory (default: ~/.local/state/tripline/state.db)')
    .addOption(detectorsOption())
    .addOption(choice('--mode <name>', 'by default observer with an upstream, and else in-process', MODES))
    .option('--shadow', 'relay traffic as it is, and record what would have been done')
  addMonitorOptions(command).action((flags) => serve(flags))
}
