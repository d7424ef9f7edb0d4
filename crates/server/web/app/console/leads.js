// People who left a phone number, and people who asked for a person.

import { api, download, query } from '../api.js';
import { button, emptyState, h, icon } from '../dom.js';
import { heading, item, link, nameOf, pagedList, panel, select, time } from './parts.js';
import { t } from './strings.js';

/**
 * @import {Assistant, Context} from './parts.js'
 * @typedef {{chatId: string, assistant: string, name: string | null, phone: string | null, request: string, createdAt: string}} Lead
 * @typedef {{chatId: string, assistant: string, request: string, open: boolean, createdAt: string}} Handoff
 */

/** @param {Context} context */
export function leadsPage({ assistants }) {
  const filters = { assistant: '' };
  const leads = panel(() =>
    pagedList('leads', filters, (/** @type {Lead} */ lead) => leadRow(lead, assistants), emptyState(t.leads.empty)));
  /** @type {ReturnType<typeof panel>} */
  const handoffs = panel(() =>
    pagedList('handoffs', filters, (/** @type {Handoff} */ handoff) => handoffRow(handoff, assistants, handoffs.reload),
      emptyState({ icon: 'user', ...t.handoffs.empty })));
  /** @type {[string, string][]} */
  const names = assistants.map(({ id, name }) => [id, name]);
  const picker = select(t.assistant, [['', t.allAssistants], ...names], '', (assistant) => {
    filters.assistant = assistant;
    leads.reload();
    handoffs.reload();
  });
  const exportButton = (/** @type {'leads' | 'handoffs'} */ name) =>
    button([icon('download'), 'CSV'], () => download(name + query({ ...filters, format: 'csv' }), `${name}.csv`), { 'aria-label': t[name].export });
  return [heading(t.leads, picker, exportButton('leads')), leads.element, heading(t.handoffs, exportButton('handoffs')), handoffs.element];
}

/** @param {string} chatId @param {string} label */
const chatLink = (chatId, label) => h('a', { class: 'button small', href: link('conversations', chatId) }, label);

/** @param {Lead} lead @param {Assistant[]} assistants */
const leadRow = ({ chatId, assistant, name, phone, request, createdAt }, assistants) =>
  item(
    [
      h('div', { class: 'row' }, h('strong', null, name || t.leads.nameless), phone && h('a', { href: `tel:${phone.replace(/[^\d+]/g, '')}` }, phone)),
      h('p', null, request),
    ],
    [nameOf(assistants, assistant), time(createdAt)],
    chatLink(chatId, t.leads.conversation));

/** @param {Handoff} handoff @param {Assistant[]} assistants @param {() => unknown} onClosed */
function handoffRow({ chatId, assistant, request, open, createdAt }, assistants, onClosed) {
  const close = () => api.delete(`chats/${chatId}/operator`).then(onClosed);
  return item(request || t.handoffs.noRequest, [nameOf(assistants, assistant), time(createdAt)],
    h('span', { class: open ? 'badge warn' : 'badge' }, open ? t.handoffs.open : t.handoffs.closed),
    open && button(t.handoffs.close, close, { class: 'button small quiet' }),
    chatLink(chatId, open ? t.handoffs.answer : t.leads.conversation));
}
