// Every chat, from every channel, with a search through their messages.

import { emptyState, h } from '../dom.js';
import { channelName, heading, item, link, nameOf, pagedList, panel, select, time } from './parts.js';
import { t } from './strings.js';
import { transcriptPage } from './transcript.js';

/**
 * @import {Assistant, Chat} from '../types.js'
 * @import {Context} from './parts.js'
 */

const TYPING_PAUSE_MS = 250;

/** Kept, so that coming back from a transcript finds the same list. */
const filters = { q: '', assistant: '', channel: '' };

/** @param {Context} context */
export function conversationsPage({ assistants, id }) {
  if (id) return transcriptPage(id, assistants);
  const { element, reload } = panel(() => {
    const words = Object.values(filters).some(Boolean) ? t.conversations.noMatch : t.conversations.empty;
    return pagedList('chats', filters, (/** @type {Chat} */ chat) => row(chat, assistants), emptyState({ icon: 'chat', ...words }));
  });
  const narrow = (/** @type {keyof typeof filters} */ name) => (/** @type {string} */ value) => {
    filters[name] = value;
    reload();
  };
  let timer = 0;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => narrow('q')(search.value.trim()), TYPING_PAUSE_MS);
  };
  const search = h('input', { class: 'input', type: 'search', value: filters.q, placeholder: t.conversations.search, 'aria-label': t.conversations.search, oninput });
  /** @type {[string, string][]} */
  const names = assistants.map((assistant) => [assistant.id, assistant.name]);
  return [
    heading(t.conversations),
    h('div', { class: 'console-filters', role: 'search' },
      search,
      select(t.assistant, [['', t.allAssistants], ...names], filters.assistant, narrow('assistant')),
      select(t.conversations.channel, [['', t.conversations.allChannels], ...Object.entries(t.channels)], filters.channel, narrow('channel'))),
    element,
  ];
}

/** @param {Chat} chat @param {Assistant[]} assistants */
const row = (chat, assistants) =>
  item(
    h('a', { class: 'console-link whole', href: link('conversations', chat.id) }, chat.title || t.conversations.untitled),
    [nameOf(assistants, chat.assistant), channelName(chat.channel), time(chat.updatedAt)],
    chat.operator && h('span', { class: 'badge warn' }, t.conversations.withOperator));
