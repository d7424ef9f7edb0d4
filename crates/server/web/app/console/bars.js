// The price bars that `analyze` reads: what is loaded, an upload, and undoing the last one.

import { api } from '../api.js';
import { button, confirm, emptyState, fill, h, icon, toast } from '../dom.js';
import { formatNumber } from '../i18n.js';
import { may } from '../role.js';
import { importBars } from './import.js';
import { card, dropZone, formatDay, heading, panel, select, sendEach, table } from './parts.js';
import { t } from './strings.js';

/** @import {Api} from '../types.js' */

export function barsPage() {
  const loaded = panel(async () => {
    /** @type {Api['BarSeriesList']} */
    const { series } = await api.get('bars');
    return seriesTable(series, undo);
  });
  const log = h('div', { class: 'stack console-log', role: 'status' });
  /** @param {string} symbol */
  async function undo(symbol) {
    if (!(await confirm({ title: t.bars.undoQuestion(symbol), body: t.bars.undoEffect, action: t.bars.undoAction }))) return;
    await api.post(`bars/${encodeURIComponent(symbol)}/undo`, {});
    fill(log);
    toast(t.bars.undone);
    await loaded.reload();
  }
  return [heading(t.bars), loaded.element, may('owner') && importForm(log, loaded.reload)];
}

/** @param {HTMLElement} log @param {() => unknown} onImported */
function importForm(log, onImported) {
  const symbol = h('input', { class: 'input', placeholder: 'NQ, SBER…', autocapitalize: 'characters', 'aria-required': true });
  const timezone = h('input', { class: 'input', placeholder: t.bars.automatic, list: 'time-zones' });
  const stamp = select(t.bars.stamp, [['', t.bars.automatic], ...Object.entries(t.bars.stamps)], '');
  const dateOrder = select(t.bars.dateOrder, [['', t.bars.automatic], ...Object.entries(t.bars.dateOrders)], '');
  const span = h('input', { class: 'input', type: 'number', min: 1, max: 1440, placeholder: t.bars.automatic });
  const zone = dropZone(t.bars.drop, async (files) => {
    if (!symbol.value.trim()) {
      symbol.focus();
      throw new Error(t.bars.noSymbol);
    }
    const options = { symbol: symbol.value.trim(), timezone: timezone.value.trim(), stamp: stamp.value, dateOrder: dateOrder.value, span: span.value };
    await sendEach(log, files, async (file) => {
      const result = await importBars(file, options);
      // Otherwise the next instrument's file would go under this one's symbol.
      if (result) symbol.value = '';
      return result;
    });
    await onImported();
  });
  return [
    heading(t.bars.upload),
    h('div', { class: 'console-fields' },
      h('label', { class: 'field' }, t.bars.symbol, symbol),
      h('label', { class: 'field' }, t.bars.timezone, timezone),
      h('label', { class: 'field' }, t.bars.stamp, stamp),
      h('label', { class: 'field' }, t.bars.dateOrder, dateOrder),
      h('label', { class: 'field' }, t.bars.span, span)),
    h('datalist', { id: 'time-zones' }, ['UTC', ...Intl.supportedValuesOf('timeZone')].map((value) => h('option', { value }))),
    zone,
    log,
  ];
}

/** @param {Api['BarSeries'][]} series @param {(symbol: string) => unknown} undo */
function seriesTable(series, undo) {
  if (!series.length) return card(emptyState({ icon: 'chart', ...t.bars.empty, ...(!may('owner') && { text: t.bars.adminUploads }) }));
  const rows = series.map(({ symbol, synthetic, first, last, days, canUndo }) => [
    h('div', { class: 'console-wrap console-series' },
      h('strong', null, symbol), ' ',
      synthetic && h('span', { class: 'badge warn' }, t.bars.synthetic),
      canUndo && may('owner') && button(t.bars.undo, () => undo(symbol), { class: 'button small', 'aria-label': `${t.bars.undoAction}: ${symbol}` })),
    h('div', { class: 'console-wrap' }, h('span', null, `${formatDay(first)} —`), ' ', h('span', null, formatDay(last))),
    formatNumber(days),
  ]);
  const outdated = series.filter(({ importAgain }) => importAgain).map(({ symbol }) => symbol).join(', ');
  return [outdated && h('p', { class: 'notice warn' }, icon('alert'), t.bars.importAgain(outdated)), table(t.bars.title, t.bars.columns, rows, 2)];
}
