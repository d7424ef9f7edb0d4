// The deal as a table of terms that can be edited in place, and the words that it doesn't hold yet.

import { h, icon } from '../dom.js';
import { t } from './strings.js';

/** @import {Conversation} from './conversation.js' */

/** @typedef {{label: string, value: string, words: string, clauses: string[], choices: string[]}} Term */

/** @param {string[]} unplaced */
export const unplacedList = (unplaced) =>
  h('section', { class: 'card unplaced' },
    h('strong', null, t.unplaced),
    h('ul', null, unplaced.map((words) => h('li', null, `«${words}»`))));

/** An edit is a message, so that it stays in the chat and can be undone. @param {Term} term @param {Conversation} conversation */
function editor({ label, value, choices }, conversation) {
  const options = [...new Set([value, ...choices])].map((choice) => h('option', { selected: choice === value }, choice));
  const field = choices.length ? h('select', { 'aria-label': label }, options) : h('input', { 'aria-label': label, value, title: value });
  field.addEventListener('change', () => {
    if (conversation.busy || conversation.asOperator) field.value = value;
    else conversation.send(`«${label}» → ${field.value}`);
  });
  return field;
}

/** @param {Term[]} terms @param {Conversation} conversation */
export const termsTable = (terms, conversation) =>
  h('details', { class: 'card checklist deal', open: true },
    h('summary', null, h('strong', { class: 'spacer' }, t.deal), icon('down')),
    h('table', null,
      h('thead', null, h('tr', null, t.dealColumns.map((column) => h('th', { scope: 'col' }, column)))),
      h('tbody', null, terms.map((term) =>
        h('tr', null,
          h('th', { scope: 'row' }, term.label),
          h('td', null, editor(term, conversation), h('p', { class: 'muted' }, `«${term.words}»`)),
          h('td', { class: 'muted' }, term.clauses.join(', ')))))));
