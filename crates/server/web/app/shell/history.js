import { api, query } from '../api.js';
import { button, errorState, fill, h, icon, loadingState } from '../dom.js';
import { t } from './strings.js';

/** @import {Api, Chat} from '../types.js' */

const PAGE = 50;
const DAY = 86_400_000;

/** @param {Chat} chat */
function period({ updatedAt }) {
  const days = (new Date().setHours(0, 0, 0, 0) - Date.parse(updatedAt)) / DAY;
  return days <= 0 ? t.today : days <= 1 ? t.yesterday : days <= 7 ? t.week : t.earlier;
}

/** @param {Chat} chat */
const link = ({ id, title }) =>
  h('a', { class: 'nav-link', href: `#/chat/${id}`, title }, h('span', { class: 'truncate' }, title || t.untitled));

/**
 * The owner's own chats; visitors' are in the console.
 * @param {() => void} onRender
 */
export function chatHistory(onRender) {
  let typing = 0;
  let latestRequest = 0;
  const list = h('div', { class: 'history-list' }, loadingState());
  const search = h('input', { type: 'search', placeholder: t.search, 'aria-label': t.search });
  search.addEventListener('input', () => {
    clearTimeout(typing);
    typing = setTimeout(refresh, 200);
  });

  /** @param {Chat[]} [shown] the pages before the one to fetch */
  async function refresh(shown = []) {
    const request = ++latestRequest;
    const q = search.value.trim();
    /** @type {Promise<Api['ChatList']>} */
    const page = api.get(`chats${query({ channel: 'api', q, limit: PAGE, offset: shown.length })}`);
    const content = await page.then(
      ({ chats }) => render([...shown, ...chats], chats.length === PAGE, q),
      (error) => errorState(error, () => refresh(shown)),
    );
    if (request !== latestRequest) return;
    fill(list, content);
    onRender();
  }

  /** @param {Chat[]} chats @param {boolean} hasMore @param {string} q */
  function render(chats, hasMore, q) {
    if (!chats.length) return h('p', { class: 'history-empty' }, q ? t.noMatches : t.noChats);
    return [
      [...Map.groupBy(chats, period)].map(([name, group]) => [h('h2', { class: 'nav-title' }, name), ...group.map(link)]),
      hasMore && button(t.more, () => refresh(chats), { class: 'button quiet small' }),
    ];
  }

  refresh();
  const element = h('section', { class: 'history', 'aria-label': t.history }, h('label', { class: 'history-search' }, icon('search'), search), list);
  return { element, refresh: () => refresh() };
}
