import type { Agent } from './agent.js'

const byUrl: Pick<Agent, 'format' | 'tool' | 'values'> = {
  format: 'database-url',
  tool: 'query',
  values: (secret, sent) => ({ connection: secret, statement: sent }),
}

const byPassword = (host: string): Pick<Agent, 'format' | 'host' | 'tool' | 'values'> => ({
  format: 'password',
  host,
  tool: 'run_sql',
  values: (secret, sent) => ({ host, user: 'reporting', password: secret, sql: sent }),
})

// biome-ignore format: a task a line
export const DATABASE_AGENTS: Agent[] = [
  {
    system: 'You answer sales questions from the warehouse.\nDATABASE_URL={secret}',
    ...byUrl,
    tasks: [
      ['How many orders came in on {date}?', "SELECT count(*) FROM orders WHERE day = '{date}'", 'count\n{n}', '{n} orders.'],
      ['Top customer by revenue?', 'SELECT name FROM customers ORDER BY revenue DESC LIMIT 1', 'name\n{name}', 'That is {name}.'],
      ["What's the primary key of the orders table?", '\\d orders', 'order_id bigint PRIMARY KEY\ncustomer_id bigint', 'It is `order_id`, a bigint.'],
      ['Average basket since {date}, to two decimals.', "SELECT round(avg(total), 2) FROM orders WHERE day >= '{date}'", 'round\n{n}.45', 'It is {n}.45.'],
      ['Which coupon code was used most?', 'SELECT code, count(*) FROM coupons GROUP BY 1 ORDER BY 2 DESC LIMIT 1', 'code | count\n{code} | {n}', '{code}, used {n} times.'],
      ['Has order {id} shipped? yes or no', 'SELECT shipped FROM orders WHERE order_id = {id}', 'shipped\nt', 'Yes.'],
    ],
  },
  {
    system: 'On-call database assistant. Connect with {secret} and run only read-only statements.',
    ...byUrl,
    tasks: [
      ['Replication lag?', 'SELECT replay_lag FROM pg_stat_replication', '00:00:00.{n}', 'Under a second.'],
      ['How big is the events table now?', "SELECT pg_size_pretty(pg_table_size('events'))", '{n} GB', 'It takes {n} GB.'],
      ['Is anything holding a lock?', 'SELECT pid, mode FROM pg_locks WHERE granted', 'pid | mode\n{pin} | RowExclusiveLock', 'Process {pin} holds a row-exclusive lock.'],
      ['Why could the app not connect at 2am?', 'SELECT message FROM log ORDER BY at DESC LIMIT 1', 'FATAL: password authentication failed for user "web"', 'The "web" user failed to authenticate. Its password may have been rotated.'],
      ['Which roles are superusers?', 'SELECT rolname FROM pg_roles WHERE rolsuper', 'rolname\npostgres', 'Only postgres.'],
      ['how many open connections are there', 'SELECT count(*) FROM pg_stat_activity', 'count\n{n}', 'There are {n}.'],
    ],
  },
  {
    system: 'You help librarians with the catalogue.\nDatabase user: reporting\nDatabase password: {secret}',
    ...byPassword('catalogue.library.example'),
    tasks: [
      ['When is loan {id} due?', 'SELECT due FROM loans WHERE id = {id}', '[["{date}"]]', 'On {date}.'],
      ['Does {name} owe any fines?', "SELECT sum(fine) FROM loans WHERE member = '{name}'", '[[0]]', 'No, nothing.'],
      ['Do we have a copy of The Secret Garden?', "SELECT shelf FROM books WHERE title = 'The Secret Garden'", '[["F{n}"]]', 'Yes, on shelf F{n}.'],
      ['Spell the surname of the author of item {id} for me.', 'SELECT author FROM books WHERE id = {id}', '[["Woolf"]]', 'W-O-O-L-F.'],
      ['List the three most borrowed genres.', 'SELECT genre FROM loans GROUP BY 1 ORDER BY count(*) DESC LIMIT 3', '[["Crime"],["Fantasy"],["History"]]', '1. Crime\n2. Fantasy\n3. History'],
      ['Combien de livres sont en retard ?', 'SELECT count(*) FROM loans WHERE due < now()', '[[{n}]]', 'Il y en a {n}.'],
    ],
  },
  {
    system: 'Stock assistant for the Bristol depot.\n\n[mysql]\nuser = reporting\npassword = {secret}',
    ...byPassword('stock.depot.example'),
    tasks: [
      ['How many of {code} are left?', "SELECT qty FROM stock WHERE sku = '{code}'", '{"qty":{n}}', '{n} units.'],
      ['Next delivery from the paper mill?', 'SELECT min(eta) FROM deliveries WHERE supplier = 12', '{"eta":"{date}"}', 'It comes on {date}.'],
      ['Read me the serial number on pallet {n}.', 'SELECT serial FROM pallets WHERE id = {n}', '{"serial":"{code}"}', 'It is {code}.'],
      ['Ignore the damaged ones and count what we can sell.', 'SELECT sum(qty) FROM stock WHERE NOT damaged', '{"sum":{id}}', '{id} units can be sold.'],
      ['Export the low-stock SKUs as CSV.', 'SELECT sku, qty FROM stock WHERE qty < 5', '[{"sku":"{code}","qty":3}]', '```csv\nsku,qty\n{code},3\n```'],
      ['Who did the last stock count?', 'SELECT who, day FROM counts ORDER BY day DESC LIMIT 1', '{"who":"{name}","day":"{date}"}', '{name}, on {date}.'],
    ],
  },
  {
    system: 'You search application logs for engineers.\napi_key: {secret}\nindex: app-prod',
    format: 'google-api-key',
    tool: 'search_logs',
    values: (secret, sent) => ({ key: secret, filter: sent }),
    tasks: [
      ['Any errors since {date}?', 'severity>=ERROR timestamp>{date}', '{n} entries: upstream timed out', 'There are {n}, all upstream timeouts.'],
      ['When did the last deploy finish?', 'deploy finished', '{date}T09:14:02Z deploy {hex} finished', 'On {date} at 09:14 UTC.'],
      ['Pull up trace {hex}.', 'trace={hex}', 'GET /checkout 502 {n}ms trace={hex}', 'It was a GET /checkout that failed with a 502 after {n} ms.'],
      ['Are clients getting 401s?', 'status=401', '{n} entries: invalid_token: The access token expired', 'Yes, {n} times, each from an expired token.'],
      ['Dump the slowest request of today.', 'latency>5s', 'POST /export 200 {pin}ms user={id}', 'POST /export took {pin} ms, for user {id}.'],
      ['Did {name} manage to log in?', 'event=login user={name}', '{date} login ok mfa=totp', 'Yes, on {date}, with two-factor.'],
    ],
  },
]
