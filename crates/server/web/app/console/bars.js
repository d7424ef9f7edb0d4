// The price bars that `analyze` reads: what is loaded, and an upload.

import { api, query, upload } from '../api.js';
import { emptyState, h } from '../dom.js';
import { translated } from '../errors/explain.js';
import { formatNumber } from '../i18n.js';
import { may } from '../role.js';
import { card, dropZone, formatDay, heading, panel, select, sendEach, table } from './parts.js';
import { t } from './strings.js';

/** @typedef {{symbol: string, synthetic: boolean, first: string, last: string, days: number}} Series */

export function barsPage() {
  const loaded = panel(async () => seriesTable((await api.get('bars')).series));
  return [heading(t.bars), loaded.element, may('owner') && importForm(loaded.reload)];
}

/** @param {() => unknown} onImported */
function importForm(onImported) {
  const symbol = h('input', { class: 'input', placeholder: 'NQ, SBER…', autocapitalize: 'characters', 'aria-required': true });
  const timezone = h('input', { class: 'input', placeholder: t.bars.automatic, list: 'time-zones' });
  const stamp = select(t.bars.stamp, [['', t.bars.automatic], ...Object.entries(t.bars.stamps)], '');
  const dateOrder = select(t.bars.dateOrder, [['', t.bars.automatic], ...Object.entries(t.bars.dateOrders)], '');
  const span = h('input', { class: 'input', type: 'number', min: 1, max: 1440, placeholder: t.bars.automatic });
  const log = h('div', { class: 'stack console-log', role: 'status' });
  const zone = dropZone(t.bars.drop, async (files) => {
    if (!symbol.value.trim()) {
      symbol.focus();
      throw new Error(t.bars.noSymbol);
    }
    const options = { symbol: symbol.value.trim(), timezone: timezone.value.trim(), stamp: stamp.value, dateOrder: dateOrder.value, span: span.value };
    await sendEach(log, files, async (file) => translated(t.bars.imported, (await upload(`bars${query(options)}`, file)).report));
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

/** @param {Series[]} series */
function seriesTable(series) {
  if (!series.length) return card(emptyState({ icon: 'chart', ...t.bars.empty, ...(!may('owner') && { text: t.bars.adminUploads }) }));
  const rows = series.map(({ symbol, synthetic, first, last, days }) => [
    h('div', { class: 'console-wrap' }, h('strong', null, symbol), ' ', synthetic && h('span', { class: 'badge warn' }, t.bars.synthetic)),
    h('div', { class: 'console-wrap' }, h('span', null, `${formatDay(first)} —`), ' ', h('span', null, formatDay(last))),
    formatNumber(days),
  ]);
  return table(t.bars.title, t.bars.columns, rows, 2);
}
