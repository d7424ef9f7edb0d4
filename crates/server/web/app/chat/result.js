import { download, save } from '../api.js';
import { blockOf } from '../blocks/blocks.js';
import { chart } from '../blocks/chart.js';
import { sortableTable } from '../blocks/table.js';
import { button, copy, fill, h, icon, iconButton } from '../dom.js';
import { t } from './strings.js';

/** @import {Variant} from '../types.js' */

/** @param {string} format @param {() => unknown} action */
const downloadButton = (format, action) =>
  button([icon('download'), format], action, { class: 'button quiet small', 'aria-label': t.download(format) });

/** @param {string} sql */
const sqlView = (sql) =>
  h('div', { class: 'sql' }, h('pre', { tabindex: 0 }, sql), iconButton('copy', t.copy, () => copy(sql)));

/** A query's result: its chart, table and SQL, one at a time. @param {Variant} variant */
export function resultCard(variant) {
  const table = blockOf(variant, 'table');
  const svg = blockOf(variant, 'chart')?.svg;
  const sql = variant.output?.sql;

  /** @type {{label: string, render: () => Node, node?: Node}[]} */
  const views = [];
  if (svg) views.push({ label: t.chart, render: () => chart(svg, t.chartAlt) });
  if (table) views.push({ label: t.table, render: () => sortableTable(table) });
  if (sql && typeof sql === 'string') views.push({ label: 'SQL', render: () => sqlView(sql) });
  if (!views.length) return null;

  const body = h('div');
  const tabs = views.map(({ label }, index) => button(label, () => show(index), { class: 'tab' }));

  /** @param {number} index */
  function show(index) {
    tabs.forEach((tab, other) => (tab.ariaPressed = String(other === index)));
    fill(body, (views[index].node ??= views[index].render()));
  }

  show(0);
  return h('div', { class: 'card result' },
    h('div', { class: 'result-tabs' }, tabs),
    body,
    table && h('div', { class: 'result-files' },
      h('span', { class: 'muted spacer' }, t.rows(table.rows.length)),
      variant.runId && ['csv', 'xlsx'].map((format) =>
        downloadButton(format.toUpperCase(), () => download(`runs/${variant.runId}/table?format=${format}`, `table.${format}`))),
      svg && downloadButton('SVG', () => save(new Blob([svg], { type: 'image/svg+xml' }), 'chart.svg'))));
}
