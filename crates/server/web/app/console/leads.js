// People who left a phone number, and people who asked for a person.

import { api, download, query } from '../api.js';
import { button, emptyState, h, icon } from '../dom.js';
import { heading, item, link, nameOf, pagedList, panel, select, time } from './parts.js';
import { t } from './strings.js';
import { undeliveredAlerts } from './undelivered.js';

/**
 * @import {Child} from '../dom.js'
 * @import {Api, Assistant} from '../types.js'
 * @import {Context} from './parts.js'
 * @typedef {Api['Lead']} Lead
 * @typedef {Api['Handoff']} Handoff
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
  return [
    undeliveredAlerts(assistants),
    heading(t.leads, picker, exportButton('leads')),
    leads.element,
    heading(t.handoffs, exportButton('handoffs')),
    handoffs.element,
  ];
}

/** @param {string} chatId @param {string} label */
const chatLink = (chatId, label) => h('a', { class: 'button small', href: link('conversations', chatId) }, label);

/** @param {string} phone */
const phoneLink = (phone) => h('a', { href: `tel:${phone.replace(/[^\d+]/g, '')}` }, phone);

/** @param {string} label @param {Child} value */
const fact = (label, value) => h('p', { class: 'verbatim' }, h('span', { class: 'muted' }, `${label}: `), value);

/** A lead as it is, or as it once was. @param {Lead | Api['LeadState']} state */
const leadState = ({ name, phone, otherPhones, request, wishes, status }) =>
  h('div', null,
    h('div', { class: 'row' },
      h('strong', null, name || t.leads.nameless),
      phone && phoneLink(phone),
      status === 'cancelled' && h('span', { class: 'badge danger' }, t.leads.cancelled)),
    h('p', { class: 'verbatim' }, request),
    wishes.length > 0 && fact(t.leads.wishes, wishes.join('; ')),
    otherPhones.length > 0 && fact(t.leads.otherPhones, otherPhones.map((other, index) => [index > 0 && ', ', phoneLink(other)])));

/** @param {string} summary @param {Child} content */
const fold = (summary, content) => h('details', { class: 'console-fold' }, h('summary', null, summary), content);

/** @param {Lead} lead @param {Assistant[]} assistants */
function leadRow(lead, assistants) {
  const { chatId, assistant, consent, createdAt, updatedAt, history } = lead;
  const hasChanged = history.length > 1;
  return item(
    [
      leadState(lead),
      consent && fold(t.leads.consent[consent.shown], h('p', { class: 'verbatim' }, consent.text)),
      hasChanged && fold(t.leads.history, h('ol', null, history.map((state) => h('li', null, h('div', { class: 'console-details' }, time(state.at)), leadState(state))))),
    ],
    [nameOf(assistants, assistant), time(createdAt), hasChanged && [t.leads.updated, ' ', time(updatedAt)], !consent && t.leads.consent.none],
    chatLink(chatId, t.leads.conversation));
}

/** @param {Handoff} handoff @param {Assistant[]} assistants @param {() => unknown} onClosed */
function handoffRow({ chatId, assistant, request, open, createdAt }, assistants, onClosed) {
  const close = () => api.delete(`chats/${chatId}/operator`).then(onClosed);
  return item(request || t.handoffs.noRequest, [nameOf(assistants, assistant), time(createdAt)],
    h('span', { class: open ? 'badge warn' : 'badge' }, open ? t.handoffs.open : t.handoffs.closed),
    open && button(t.handoffs.close, close, { class: 'button small quiet' }),
    chatLink(chatId, open ? t.handoffs.answer : t.leads.conversation));
}
