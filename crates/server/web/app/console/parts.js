// The pieces that the console's pages share.

import { api, query } from '../api.js';
import { attempt, button, fill, h, icon, load, messageOf } from '../dom.js';
import { formatTime } from '../i18n.js';
import { t } from './strings.js';

/**
 * @import {Child} from '../dom.js'
 * @import {Api, Assistant} from '../types.js'
 * @typedef {{assistants: Assistant[], id: string | undefined}} Context `id` is what follows the page's name in the route
 */

const PAGE_SIZE = 50;

/** @param {...string} segments */
export const link = (...segments) => `#/console/${segments.map(encodeURIComponent).join('/')}`;

/** An assistant may have been removed since; then its id stands in. @param {Assistant[]} assistants @param {string} id */
export const nameOf = (assistants, id) => assistants.find((assistant) => assistant.id === id)?.name ?? id;

/** @param {{title: string, text?: string}} words @param {...Child} controls */
export const heading = ({ title, text }, ...controls) =>
  h('div', { class: 'console-heading' },
    h('div', null, h('h2', null, title), text && h('p', { class: 'muted' }, text)),
    h('div', { class: 'row' }, ...controls));

/** A part of a page that loads by itself, and can be loaded again. @param {() => Promise<Child>} render */
export function panel(render) {
  const element = h('div', { class: 'stack', tabindex: -1 });
  load(element, render);
  async function reload() {
    // The control that caused this is about to go, and the keyboard shouldn't fall back to the top of the page.
    if (element.contains(document.activeElement)) element.focus({ preventScroll: true });
    await load(element, render);
  }
  return { element, reload };
}

/** @param {...Child} children */
export const card = (...children) => h('div', { class: 'card' }, ...children);

/** @param {...Child} items */
export const list = (...items) => h('ul', { class: 'card console-list' }, ...items);

/** A list's row: a title over its details, and whatever stands at the end. @param {Child} title @param {Child[]} details @param {...Child} end */
export const item = (title, details, ...end) =>
  h('li', null,
    h('div', { class: 'console-item' }, h('div', null, title), h('div', { class: 'console-details' }, details.map((detail) => detail && h('span', null, detail)))),
    h('div', { class: 'row' }, ...end));

/** @param {string} label @param {string[]} columns @param {Child[][]} rows @param {number} firstNumber columns from this one on hold numbers */
export function table(label, columns, rows, firstNumber) {
  const kind = (/** @type {number} */ column) => ({ class: column >= firstNumber ? 'number' : null });
  return h('div', { class: 'card table-scroll', role: 'region', 'aria-label': label, tabindex: 0 },
    h('table', { class: 'table console-table' },
      h('thead', null, h('tr', null, columns.map((name, column) => h('th', kind(column), name)))),
      h('tbody', null, rows.map((cells) => h('tr', null, cells.map((cell, column) => h('td', kind(column), cell)))))));
}

/** @param {string} moment */
export const time = (moment) => h('time', { datetime: moment }, formatTime(moment));

/** @param {string | null} day `2024-03-01`, which belongs to no time zone */
export function formatDay(day) {
  if (!day) return '…';
  return new Date(day).toLocaleDateString(document.documentElement.lang, { dateStyle: 'medium', timeZone: 'UTC' });
}

/** The chats of regression cases have a channel with no label. @param {Api['Channel']} channel */
export function channelName(channel) {
  /** @type {Partial<Record<Api['Channel'], string>>} */
  const names = t.channels;
  return names[channel];
}

/**
 * The first page of `GET /api/NAME`, with a button for the next.
 * @template Entry
 * @param {string} name @param {Record<string, string>} filters @param {(entry: Entry) => HTMLElement} render @param {Child} whenEmpty
 */
export async function pagedList(name, filters, render, whenEmpty) {
  const rows = list();
  const more = button(t.more, async () => (await extend())[0]?.querySelector('a')?.focus(), { class: 'button console-more' });
  async function extend() {
    more.disabled = true;
    /** @type {Promise<Record<string, Entry[]>>} */
    const request = api.get(name + query({ ...filters, limit: PAGE_SIZE, offset: rows.children.length }));
    const reply = await request.finally(() => (more.disabled = false));
    const added = reply[name].map(render);
    rows.append(...added);
    more.hidden = added.length < PAGE_SIZE;
    return added;
  }
  return (await extend()).length ? [rows, more] : card(whenEmpty);
}

/** @param {string} label @param {[string, string][]} options values and their names @param {string} chosen @param {(value: string) => unknown} [onchange] */
export function select(label, options, chosen, onchange) {
  const element = h('select', { class: 'input', 'aria-label': label },
    options.map(([value, name]) => h('option', { value, selected: value === chosen }, name)));
  element.addEventListener('change', () => onchange?.(element.value));
  return element;
}

/** Carried from page to page. */
let lastChosen = '';

/**
 * A page about one assistant, with a switch between them.
 * @param {string} page @param {{title: string, text: string}} words @param {Context} context @param {(assistant: Assistant) => Child} render
 */
export function assistantPage(page, words, { assistants, id }, render) {
  const byId = (/** @type {string | undefined} */ wanted) => assistants.find((assistant) => assistant.id === wanted);
  const first = byId(id) ?? byId(lastChosen) ?? assistants.find((assistant) => assistant.skills.includes('consult')) ?? assistants.at(0);
  if (!first) return heading({ title: words.title, text: t.noAssistants });
  const body = h('div', { class: 'stack' });
  /** @param {Assistant} assistant */
  function show(assistant) {
    lastChosen = assistant.id;
    fill(body, render(assistant));
  }
  show(first);
  const picker = select(t.assistant, assistants.map(({ id, name }) => [id, name]), first.id, (chosen) => {
    history.replaceState(null, '', link(page, chosen));
    show(byId(chosen) ?? first);
  });
  return [heading(words, picker), body];
}

/** Takes files by a drop or from the file dialog. @param {{title: string, text: string}} words @param {(files: File[]) => unknown} take */
export function dropZone({ title, text }, take) {
  const accept = attempt((/** @type {FileList | null | undefined} */ files) => files?.length && take([...files]));
  const onchange = () => {
    accept(input.files);
    // Else choosing the same file again, once it is corrected, would change nothing.
    input.value = '';
  };
  const input = h('input', { class: 'visually-hidden', type: 'file', multiple: true, onchange });
  const ondrag = (/** @type {DragEvent} */ event) => {
    event.preventDefault();
    zone.classList.toggle('over', event.type === 'dragover');
    if (event.type === 'drop') accept(event.dataTransfer?.files);
  };
  const zone = h('label', { class: 'console-drop', ondragover: ondrag, ondragleave: ondrag, ondrop: ondrag },
    input, icon('upload'), h('strong', null, title), h('span', { class: 'muted' }, text));
  return zone;
}

/**
 * Sends files one at a time, each with a line in `log` that ends as its result. One failure doesn't stop the rest.
 * @param {Element} log @param {File[]} files @param {(file: File) => Promise<Child>} send resolves to what to say of the file, or to null if it was left out
 */
export async function sendEach(log, files, send) {
  /** @param {string} tone @param {Child} mark @param {File} file @param {Child} text */
  const notice = (tone, mark, file, text) => h('div', { class: `notice ${tone}` }, mark, h('div', { class: 'verbatim' }, h('strong', null, file.name), '\n', text));
  const lines = files.map((file) => notice('', h('span', { class: 'spinner' }), file, t.uploading));
  fill(log, lines);
  for (const [index, file] of files.entries()) {
    lines[index].replaceWith(await send(file).then(
      (text) => (text === null ? notice('', icon('info'), file, t.leftOut) : notice('ok', icon('check'), file, text)),
      (error) => notice('danger', icon('alert'), file, messageOf(error))));
  }
}
