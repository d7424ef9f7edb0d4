// A document's tables as they were understood, with a switch for each column that keeps it from visitors.

import { button, h } from '../dom.js';
import { may } from '../role.js';
import { t } from './strings.js';

/**
 * @import {Api} from '../types.js'
 * @typedef {(hiddenColumns: string[]) => Promise<unknown>} SetHidden
 */

/** @param {Api['DocumentWithPassages']} document @param {SetHidden} setHidden */
export function tablesView({ tables, hiddenColumns }, setHidden) {
  /** @param {string} name */
  const hide = (name) => setHidden([...hiddenColumns, name]);
  /** @param {string} name */
  const restore = (name) => button(t.tables.show(name), () => setHidden(hiddenColumns.filter((other) => other !== name)), { class: 'button small' });
  const hidden = hiddenColumns.length > 0 && h('section', null,
    h('h3', null, t.tables.hidden),
    h('p', null, hiddenColumns.join(', ')),
    may('admin') && h('div', { class: 'console-toolbar' }, hiddenColumns.map(restore)));
  return [hidden, tables.map((table) => tableView(table, hide))];
}

/** @param {Api['DocumentTable']} table @param {(name: string) => Promise<unknown>} hide */
function tableView({ title, columns, rows, rowCount }, hide) {
  const headers = columns.map(({ name, role }) => h('th', { scope: 'col' },
    h('div', null, name),
    h('span', { class: 'badge' }, t.tables.roles[role]),
    name && may('admin') && button(t.tables.hide, () => hide(name), { class: 'button quiet small', 'aria-label': t.tables.hideColumn(name) })));
  const body = h('tbody');
  let lastGroup = '';
  for (const { groups, cells } of rows) {
    const group = groups.join(' › ');
    if (group !== lastGroup) body.append(h('tr', null, h('th', { colspan: columns.length, scope: 'rowgroup' }, group)));
    lastGroup = group;
    body.append(h('tr', null, cells.map((cell) => h('td', null, cell))));
  }
  return h('section', { class: 'console-table' },
    h('h3', null, title),
    h('div', { class: 'table-scroll data', tabindex: 0 }, h('table', { class: 'table' }, h('thead', null, h('tr', null, headers)), body)),
    h('p', { class: 'muted' }, t.tables.rows(rows.length, rowCount)));
}
