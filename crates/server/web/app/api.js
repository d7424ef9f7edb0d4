// Calling the server. The widget has a size budget, so it imports request.js alone.

import { api, request } from './request.js';

export * from './request.js';

/**
 * `?a=1&b=2`, without the parameters that are absent or empty.
 * @param {Record<string, string | number | null | undefined>} parameters
 */
export function query(parameters) {
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if (value || value === 0) search.set(name, String(value));
  }
  return search.size ? `?${search}` : '';
}

/**
 * @template [Reply=unknown]
 * @param {string} path @param {File} file @returns {Promise<Reply>}
 */
export function upload(path, file) {
  const form = new FormData();
  form.set('file', file);
  return api.post(path, form);
}

/**
 * A plain link couldn't carry the token.
 * @param {string} path @param {string} fallbackName for when the server names no file
 */
export async function download(path, fallbackName) {
  const response = await request('GET', path);
  const disposition = response.headers.get('content-disposition') ?? '';
  const encoded = /filename\*=UTF-8''([^;]+)/i.exec(disposition)?.[1];
  const name = encoded ? decodeURIComponent(encoded) : /filename="([^"]+)"/.exec(disposition)?.[1];
  save(await response.blob(), name ?? fallbackName);
}

/** @param {Blob} blob @param {string} name */
export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
