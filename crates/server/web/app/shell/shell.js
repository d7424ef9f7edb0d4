import { ApiError } from '../api.js';
import { Conversation } from '../chat/conversation.js';
import { chatScreen } from '../chat/screen.js';
import { renderConsole } from '../console/console.js';
import { button, emptyState, errorState, fill, h, iconButton, loadingState } from '../dom.js';
import { may } from '../role.js';
import { sidebar } from './sidebar.js';
import { t } from './strings.js';

/** @import {Child} from '../dom.js' */
/** @import {Api} from '../types.js' */

/** @typedef {Api['AssistantList']} Catalog */

const LAST_ASSISTANT = 'sufler.assistant';

/**
 * The assistant asked for, else the last one used, else one that can answer: `chat` can't without a model.
 * @param {Catalog} catalog @param {string | undefined} wanted as it stands in the URL
 */
function pickAssistant({ assistants, model }, wanted) {
  return assistants.find(({ id }) => encodeURIComponent(id) === wanted)
    ?? assistants.find(({ id }) => id === localStorage.getItem(LAST_ASSISTANT))
    ?? assistants.find(({ skills }) => model || !skills.includes('chat'))
    ?? assistants.at(0);
}

const missingChat = () =>
  emptyState({ icon: 'chat', title: t.noChat, text: t.noChatHint, action: h('a', { class: 'button', href: '#/' }, t.untitled) });

/**
 * The sidebar, and beside it the screen that the URL names.
 * @param {Catalog} catalog @param {AbortSignal} signal
 */
export function shell(catalog, signal) {
  const main = h('main', { tabindex: -1 });
  const consolePage = h('div');
  const menuButton = iconButton('menu', t.menu, () => showMenu(true), { class: 'icon-button narrow-only' });
  const navigation = sidebar(catalog.assistants, () => showMenu(false));
  const element = h('div', { class: 'shell' },
    button(t.skip, () => (main.querySelector('textarea') ?? main).focus(), { class: 'button skip' }),
    navigation.element,
    h('div', { class: 'scrim', onclick: () => showMenu(false) }),
    main);
  let visit = new AbortController();

  /** @param {boolean} isOpen */
  function showMenu(isOpen) {
    if (main.inert === isOpen) return;
    main.inert = element.classList.toggle('menu-open', isOpen);
    (isOpen ? navigation.element.querySelector('button') : menuButton)?.focus();
  }

  /** @param {string} title @param {Child} content */
  function showPage(title, content) {
    document.title = title;
    fill(main, h('header', { class: 'bar narrow-only' }, menuButton, h('strong', null, title)), h('div', { class: 'page' }, content));
  }

  /** @param {Conversation} conversation */
  function showChat(conversation) {
    conversation.addEventListener('saved', navigation.refresh);
    const screen = chatScreen(conversation, { menuButton, hasModel: Boolean(catalog.model), signal: visit.signal });
    fill(main, screen.element);
    screen.enter();
  }

  /** @param {string} id @param {boolean} asOperator */
  async function openChat(id, asOperator) {
    const { signal: left } = visit;
    showPage(t.product, loadingState());
    try {
      const conversation = await Conversation.open(id, catalog.assistants, asOperator);
      if (!left.aborted) showChat(conversation);
    } catch (error) {
      const isGone = error instanceof ApiError && error.status === 404;
      if (!left.aborted) showPage(t.product, isGone ? missingChat() : errorState(error, route));
    }
  }

  /** @param {string | undefined} wanted */
  function startChat(wanted) {
    const assistant = pickAssistant(catalog, wanted);
    if (!assistant) return showPage(t.product, emptyState({ title: t.noAssistants, text: t.noAssistantsHint }));
    localStorage.setItem(LAST_ASSISTANT, assistant.id);
    history.replaceState(null, '', `#/new/${encodeURIComponent(assistant.id)}`);
    showChat(new Conversation(assistant));
  }

  /** @param {string} path */
  function openConsole(path) {
    if (!consolePage.isConnected) showPage(t.console, consolePage);
    renderConsole(consolePage, { assistants: catalog.assistants, path });
  }

  function route() {
    visit.abort();
    visit = new AbortController();
    const [, screen, ...rest] = location.hash.split('/');
    if (screen === 'console' && may('operator')) openConsole(rest.join('/'));
    else if (screen === 'chat' && rest[0]) openChat(rest[0], rest[1] === 'operator');
    else startChat(screen === 'new' ? rest[0] : undefined);
    navigation.markCurrent();
  }

  element.addEventListener('keydown', ({ key }) => key === 'Escape' && showMenu(false));
  addEventListener('resize', () => menuButton.checkVisibility() || showMenu(false), { signal });
  addEventListener('hashchange', route, { signal });
  signal.addEventListener('abort', () => visit.abort());
  // Once the shell is on the page, so that the first screen can take the focus.
  queueMicrotask(route);
  return element;
}
