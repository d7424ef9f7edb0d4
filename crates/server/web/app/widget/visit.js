import { api, ApiError, authorize } from '../request.js';

/** @import {Api} from '../types.js' */

export const assistant = location.pathname.split('/')[2];
const KEY = `sufler.visit.${assistant}`;

/** @typedef {Api['VisitorChat']} Visit */

/** @type {Visit | null} */
let visit = null;
let hasStorage = true;

/** The site's tabs share one chat, and any of them may have begun or left it. */
function recall() {
  try {
    if (hasStorage) visit = JSON.parse(localStorage.getItem(KEY) ?? 'null');
  } catch {
    // Third-party storage is blocked, so the chat lasts as long as the page.
    hasStorage = false;
  }
  authorize(visit?.token ?? '');
  return visit;
}

/** @param {Visit | null} next */
export function remember(next) {
  visit = next;
  try {
    localStorage.setItem(KEY, JSON.stringify(visit));
  } catch {
    hasStorage = false;
  }
}

/** Makes the visitor's chat, unless there is one. @param {object} body */
export async function begin(body) {
  async function create() {
    /** @type {Visit} */
    const made = recall() ?? (await api.post(`public/${assistant}/chats`, body));
    // A site on plain HTTP has no locks, so another tab may have been quicker.
    if (!recall()) remember(made);
  }
  if (!recall()) await (hasStorage && navigator.locks ? navigator.locks.request(KEY, create) : create());
}

export const chatRoute = () => `chats/${recall()?.id}`;

export async function fetchMessages() {
  const id = recall()?.id;
  try {
    return id ? /** @type {Api['MessageList']} */ (await api.get(`chats/${id}/messages`)).messages : [];
  } catch (error) {
    if (!(error instanceof ApiError && [401, 404].includes(error.status))) throw error;
    // The owner has deleted the chat.
    if (recall()?.id === id) remember(null);
    return [];
  }
}
