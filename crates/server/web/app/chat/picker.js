import { button, dialog, emptyState, h, icon, load } from '../dom.js';
import { may } from '../role.js';
import { t } from './strings.js';

/** @import {Entry, Library} from './library.js' */

/** Lets the user narrow the search to some documents. @param {Library} library */
export function pickDocuments(library) {
  const body = h('div', { class: 'stack' });
  const boxes = () => [...body.querySelectorAll('input')].filter(({ type }) => type === 'checkbox');
  const onchange = () => library.select(boxes().filter(({ checked }) => checked).map(({ value }) => value));

  function clear() {
    for (const box of boxes()) box.checked = false;
    library.select([]);
  }

  /** @param {Entry} entry */
  const option = (entry) =>
    h('label', { class: 'option' },
      h('input', { type: 'checkbox', value: entry.id, checked: library.selected.has(entry.id), onchange }),
      h('span', null, entry.title || entry.name, h('small', { class: 'muted' }, entry.name)),
      library.attachments.includes(entry) && icon('attach'));

  /** @type {HTMLDialogElement} */
  const modal = dialog({
    title: t.chooseDocuments,
    body,
    actions: [button(t.clear, clear, { class: 'button quiet' }), button(t.done, () => modal.close(), { class: 'button primary' })],
  });

  load(body, async () => {
    const options = (await library.all()).filter(({ status }) => status !== 'failed').map(option);
    if (!options.length) return emptyState({ icon: 'file', title: t.noDocuments, text: may('admin') ? t.noDocumentsHint : t.attachHint });
    const filter = h('input', { class: 'input', type: 'search', placeholder: t.filter, 'aria-label': t.filter });
    filter.addEventListener('input', () => {
      for (const label of options) label.hidden = !label.textContent.toLowerCase().includes(filter.value.trim().toLowerCase());
    });
    return [h('p', { class: 'muted' }, t.chooseHint), options.length > 8 && filter, h('div', { class: 'options' }, options)];
  });
}
