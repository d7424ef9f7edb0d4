// The owner's console: its tabs, and which page a route opens.

import { api } from '../api.js';
import { fill, h, icon } from '../dom.js';
import { explain } from '../errors/explain.js';
import { barsPage } from './bars.js';
import { conversationsPage } from './conversations.js';
import { documentsPage } from './documents.js';
import { leadsPage } from './leads.js';
import { modelPage } from './model.js';
import { link } from './parts.js';
import { t } from './strings.js';
import { unansweredPage } from './unanswered.js';
import { widgetPage } from './widget.js';

/** @import {Api, Assistant} from '../types.js' */

const PAGES = {
  documents: documentsPage,
  unanswered: unansweredPage,
  conversations: conversationsPage,
  leads: leadsPage,
  bars: barsPage,
  model: modelPage,
  widget: widgetPage,
};
const NAMES = /** @type {(keyof typeof PAGES)[]} */ (Object.keys(PAGES));

/** The assistants whose settings or files can't be read. They break while the app is open, so each page asks anew. */
function troubles() {
  const element = h('div', { class: 'console-troubles stack', role: 'status' });
  /** @param {Assistant} assistant */
  const notice = ({ id, name, problem }) => problem && h('div', { class: 'notice danger' }, icon('alert'),
    h('div', null, h('strong', null, t.trouble(name || id)), h('div', { class: 'verbatim' }, explain(problem))));
  /** @type {Promise<Api['AssistantList']>} */
  const request = api.get('assistants');
  // If the server is down, the page below says so.
  request.then(({ assistants }) => fill(element, assistants.map(notice)), () => {});
  return element;
}

/**
 * @param {Element} container
 * @param {{assistants: Assistant[], path: string}} route `path` is what follows `#/console/`: a page, then an assistant's or a chat's id
 */
export function renderConsole(container, { assistants, path }) {
  const [wanted, id] = path.split('/').map(decodeURIComponent);
  const current = NAMES.find((name) => name === wanted) ?? NAMES[0];
  const tabs = NAMES.map((name) =>
    h('a', { href: link(name), 'aria-current': name === current ? 'page' : null }, t.tabs[name]));
  fill(container, h('div', { class: 'console' },
    h('h1', { class: 'visually-hidden' }, t.title),
    h('nav', { class: 'console-tabs', 'aria-label': t.sections }, tabs),
    troubles(),
    h('div', { class: 'console-page stack' }, PAGES[current]({ assistants, id }))));

  const tab = tabs[NAMES.indexOf(current)];
  tab.parentElement?.scrollTo({ left: tab.offsetLeft - tab.offsetWidth });
  // The link that led here has just left the page, and the keyboard's place with it.
  if (wanted && document.activeElement === document.body) tab.focus({ preventScroll: true });
}
