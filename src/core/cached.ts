import type { LRUCache } from 'lru-cache'

/** The value that the cache has for the key, or else what `make` gives, which it then keeps. */
export function cached<V extends object>(
  cache: LRUCache<string, V> | Map<string, V>,
  key: string,
  make: () => NoInfer<V>,
): V {
  const known = cache.get(key)
  if (known) return known
  const value = make()
  cache.set(key, value)
  return value
}
