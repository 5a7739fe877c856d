import { existsSync } from 'node:fs'
import type { Probe } from '../../cift/probe.js'
import { TriplineError } from '../../core/errors.js'
import { discoverSecrets } from '../../secrets/discover.js'
import { REDACTED } from '../../secrets/scan/redact.js'
import { openVault, type Vault } from '../../store/vault.js'
import { AuditLog } from '../audit.js'
import { type Outlier, type RecalibrateOptions, type Recalibration, recalibrate } from './recalibrate.js'

/**
 * Redacts a principal or conversation name that holds a secret. Only the service knows the secrets, so it marks such
 * names in the store.
 */
async function withSafeNames(outlier: Outlier, vault: Vault, tenant: string): Promise<Outlier> {
  const safe = async (name: string): Promise<string> =>
    discoverSecrets(name).length > 0 || (await vault.get(['secret name', tenant, name])) ? REDACTED : name
  return { ...outlier, principal: await safe(outlier.principal), conversation: await safe(outlier.conversation) }
}

/** `recalibrate` on the audit log in a service's SQLite file or Redis server. */
export async function recalibrateFromStore(
  store: string,
  probe: Probe,
  options: RecalibrateOptions,
): Promise<Recalibration> {
  // Opening a mistyped path would make an empty store there. It is not quoted, as a mistyped URL may hold a password.
  if (!/^rediss?:\/\//i.test(store) && !existsSync(store))
    throw new TriplineError(
      'io',
      '--store: no such file; name the SQLite file or the redis:// URL that the service uses',
    )
  const vault = await openVault({ store })
  try {
    const result = await recalibrate(probe, new AuditLog(vault), options)
    const outliers = await Promise.all(result.outliers.map((each) => withSafeNames(each, vault, options.tenant)))
    return { ...result, outliers }
  } finally {
    await vault.close()
  }
}
