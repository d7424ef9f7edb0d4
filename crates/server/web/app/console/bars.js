// The price bars that `analyze` reads: what is loaded, and an upload.

import { api, query, upload } from '../api.js';
import { emptyState, h } from '../dom.js';
import { formatNumber } from '../i18n.js';
import { card, dropZone, formatDay, heading, panel, select, sendEach, table } from './parts.js';
import { t } from './strings.js';

/** @typedef {{symbol: string, synthetic: boolean, first: string, last: string, days: number}} Series */

export function barsPage() {
  const loaded = panel(async () => seriesTable((await api.get('bars')).series));
  const symbol = h('input', { class: 'input', placeholder: 'NQ, SBER…', autocapitalize: 'characters', 'aria-required': true });
  const timezone = h('input', { class: 'input', placeholder: t.bars.automatic, list: 'time-zones' });
  const stamp = select(t.bars.stamp, [['', t.bars.automatic], ...Object.entries(t.bars.stamps)], '');
  const log = h('div', { class: 'stack console-log', role: 'status' });
  const zone = dropZone(t.bars.drop, async (files) => {
    if (!symbol.value.trim()) {
      symbol.focus();
      throw new Error(t.bars.noSymbol);
    }
    const path = `bars${query({ symbol: symbol.value.trim(), timezone: timezone.value.trim(), stamp: stamp.value })}`;
    await sendEach(log, files, async (file) => (await upload(path, file)).report);
    await loaded.reload();
  });
  return [
    heading(t.bars),
    loaded.element,
    heading(t.bars.upload),
    h('div', { class: 'console-fields' },
      h('label', { class: 'field' }, t.bars.symbol, symbol),
      h('label', { class: 'field' }, t.bars.timezone, timezone),
      h('label', { class: 'field' }, t.bars.stamp, stamp)),
    h('datalist', { id: 'time-zones' }, ['UTC', ...Intl.supportedValuesOf('timeZone')].map((value) => h('option', { value }))),
    zone,
    log,
  ];
}

/** @param {Series[]} series */
function seriesTable(series) {
  if (!series.length) return card(emptyState({ icon: 'chart', ...t.bars.empty }));
  const rows = series.map(({ symbol, synthetic, first, last, days }) => [
    [h('strong', null, symbol), ' ', synthetic && h('span', { class: 'badge warn' }, t.bars.synthetic)],
    `${formatDay(first)} — ${formatDay(last)}`,
    formatNumber(days),
  ]);
  return table(t.bars.title, t.bars.columns, rows, 2);
}
