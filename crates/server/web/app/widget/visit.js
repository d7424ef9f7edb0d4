import { api, ApiError, authorize } from '../api.js';

/** @import {Message} from '../types.js' */

export const assistant = location.pathname.split('/')[2];
const KEY = `sufler.visit.${assistant}`;

/** @typedef {{id: string, token: string}} Visit */

/** @type {Visit | null} */
let visit = null;

/** @param {Visit | null} next */
function remember(next) {
  visit = next;
  authorize(visit?.token ?? '');
  try {
    localStorage.setItem(KEY, JSON.stringify(visit));
  } catch {
    // Third-party storage is blocked, so the chat lasts as long as the page.
  }
}

try {
  remember(JSON.parse(localStorage.getItem(KEY) ?? 'null'));
} catch {
  // As above.
}

/** The visitor's own chat, made when it is first needed. */
export async function chatRoute() {
  if (!visit) remember(await api.post(`public/${assistant}/chats`, {}));
  return `chats/${visit?.id}`;
}

/** @returns {Promise<Message[]>} */
export async function fetchMessages() {
  try {
    return visit ? (await api.get(`chats/${visit.id}/messages`)).messages : [];
  } catch (error) {
    if (!(error instanceof ApiError && [401, 404].includes(error.status))) throw error;
    // The owner has deleted the chat.
    remember(null);
    return [];
  }
}
