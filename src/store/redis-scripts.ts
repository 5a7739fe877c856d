// A value travels as "=" and its text, and no value as "". A time to live is in milliseconds, or -1 for none.

/** Arguments: the expected value, the next, its time to live. Gives nil, or the value that was there instead. */
export const COMPARE_AND_SET = `
local stored = redis.call('GET', KEYS[1])
local found = stored and '=' .. stored or ''
if found ~= ARGV[1] then return found end
if ARGV[2] == '' then redis.call('DEL', KEYS[1])
elseif ARGV[3] == '-1' then redis.call('SET', KEYS[1], ARGV[2]:sub(2))
else redis.call('SET', KEYS[1], ARGV[2]:sub(2), 'PX', ARGV[3]) end
return false`

// A log is a stream. An entry's id starts with the server's time, so the replicas' clocks play no part in expiry.
const EXPIRY = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function isLive(item)
  local ttl = tonumber(item[2][2])
  return ttl < 0 or tonumber(item[1]:match('%d+')) + ttl > now
end`

/** Arguments: the entry, its time to live, the log's cap. Each new entry clears up to two expired ones. */
export const APPEND = `${EXPIRY}
local left = redis.call('PTTL', KEYS[1])
redis.call('XADD', KEYS[1], 'MAXLEN', ARGV[3], '*', 'ttl', ARGV[2], 'entry', ARGV[1])
for _, item in ipairs(redis.call('XRANGE', KEYS[1], '-', '+', 'COUNT', 2)) do
  if not isLive(item) then redis.call('XDEL', KEYS[1], item[1]) end
end
if ARGV[2] == '-1' then redis.call('PERSIST', KEYS[1])
elseif left ~= -1 and left < tonumber(ARGV[2]) then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end`

/** Arguments: where to start, how many to read. Gives each id, with its entry if that is live. */
export const RECENT = `${EXPIRY}
local page = {}
for index, item in ipairs(redis.call('XREVRANGE', KEYS[1], ARGV[1], '-', 'COUNT', ARGV[2])) do
  page[index] = { item[1], isLive(item) and item[2][4] }
end
return page`
