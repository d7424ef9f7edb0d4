// What the signed-in token may do, so that the app offers nothing else. The server checks each request regardless.

import { api, ApiError, credentials } from './api.js';

/** Each can do all that the one before it can. `owner` is an admin who isn't limited to some assistants. */
const ROLES = /** @type {const} */ (['chat', 'operator', 'admin', 'owner']);

/** @typedef {typeof ROLES[number]} Role */

/** @type {Role} */
let role = 'chat';

/** @param {Role} least */
export const may = (least) => ROLES.indexOf(role) >= ROLES.indexOf(least);

/** @param {Promise<unknown>} request */
const isAllowed = (request) => request.then(() => true, (error) => {
  if (error instanceof ApiError && [400, 403].includes(error.status)) return error.status === 400;
  throw error;
});

/** Undefined if something else answers: a proxy often keeps this route to itself. */
async function readsMetrics() {
  const response = await fetch('/metrics', { headers: credentials(), credentials: 'omit' }).catch(() => null);
  if (!response) return undefined;
  if (response.ok) return (await response.text()).includes('sufler_') ? true : undefined;
  const refusal = new ApiError(response.status, await response.json().catch(() => ({})));
  return refusal.code === 'forbidden' ? false : undefined;
}

/** @param {string | undefined} assistant @returns {Promise<Role>} */
async function findRole(assistant) {
  if (!(await isAllowed(api.get('leads?limit=1')))) return 'chat';
  const isOwner = await readsMetrics();
  if (isOwner) return 'owner';
  // No admin's route only reads. An empty example is refused after the role is checked, and before anything is stored.
  if (!assistant || !(await isAllowed(api.post(`assistants/${encodeURIComponent(assistant)}/examples`, {})))) return 'operator';
  return isOwner === false ? 'admin' : 'owner';
}

/**
 * The API doesn't name a token's role, so this tries a route of each.
 * @param {{id: string}[]} assistants those that the token reaches
 */
export async function learnRole(assistants) {
  role = await findRole(assistants[0]?.id);
}
