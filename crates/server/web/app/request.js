/** @import {Api, Call} from './types.js' */

export class ApiError extends Error {
  /**
   * @param {number} status 0 if no reply came
   * @param {Partial<Api['Error']>} body
   */
  constructor(status, body) {
    super(body.error?.message ?? `HTTP ${status}`);
    this.status = status;
    this.code = body.error?.code ?? 'unknown';
    this.body = body;
  }
}

const offline = () => new ApiError(0, {});

let token = '';
let onUnauthorized = () => {};

/** @param {string} bearer @param {() => void} [onRefused] called on any 401 */
export function authorize(bearer, onRefused = () => {}) {
  token = bearer;
  onUnauthorized = onRefused;
}

/** @returns {Record<string, string>} */
export const credentials = () => (token ? { authorization: `Bearer ${token}` } : {});

/**
 * @param {string} method
 * @param {string} path after `/api/`
 * @param {object} [body] JSON, or a FormData
 * @param {string} [accept]
 */
export async function request(method, path, body, accept = '*/*') {
  /** @type {Record<string, string>} */
  const headers = { accept, ...credentials() };
  const isJson = body !== undefined && !(body instanceof FormData);
  if (isJson) headers['content-type'] = 'application/json';
  const init = { method, headers, body: isJson ? JSON.stringify(body) : body };
  const response = await fetch(`/api/${path}`, init).catch(() => Promise.reject(offline()));
  if (response.ok) return response;
  if (response.status === 401) onUnauthorized();
  throw new ApiError(response.status, await response.json().catch(() => ({})));
}

/** @param {Response} response */
async function parse(response) {
  const text = await response.text();
  return text ? JSON.parse(text) : null;
}

/** @param {string} method @returns {Call} */
const verb = (method) => (path, body) => request(method, path, body).then(parse);

/** `await api.get('chats')`. Paths come after `/api/`; a failure is an ApiError. */
export const api = { get: verb('GET'), post: verb('POST'), put: verb('PUT'), patch: verb('PATCH'), delete: verb('DELETE') };

/**
 * The `requestId` of a text. Until the map is cleared the same text gets the same one, so that a resend isn't said twice.
 * @param {Map<string, string>} unconfirmed @param {string} text
 */
export function requestIdOf(unconfirmed, text) {
  if (!unconfirmed.has(text)) unconfirmed.set(text, crypto.getRandomValues(new Uint32Array(4)).join('-'));
  return unconfirmed.get(text);
}

/**
 * Posts `body` and yields the server's events.
 * @param {string} path @param {object} body
 * @returns {AsyncGenerator<{event: string, data: any}>}
 */
export async function* events(path, body) {
  const response = await request('POST', path, body, 'text/event-stream');
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (;;) {
    const { done, value } = await reader.read().catch(() => Promise.reject(offline()));
    if (done) return;
    const frames = (rest + value).split('\n\n');
    rest = frames.pop() ?? '';
    for (const frame of frames) {
      const event = /^event: ?(.*)$/m.exec(frame)?.[1];
      // Not `.`, which stops at U+2028: JSON leaves that unescaped.
      const data = /(?:^|\n)data: ?([^\n]*)/.exec(frame)?.[1];
      if (event && data) yield { event, data: JSON.parse(data) };
    }
  }
}
