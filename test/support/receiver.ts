import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

/** A local webhook or collector. `answer(request, response)` may set a status, or return false to leave it hanging. */
export async function startReceiver(answer = (_request, _response) => {}) {
  const requests = []
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming)
    const request = { path: incoming.url, headers: incoming.headers, body, json: JSON.parse(body), at: Date.now() }
    requests.push(request)
    if (receiver.answer(request, response) !== false) response.end()
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const receiver = {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    answer,
    close() {
      server.closeAllConnections()
      return once(server.close(), 'close')
    },
  }
  return receiver
}
