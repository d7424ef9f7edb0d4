import { button, fill, h } from '../elements.js';
import { language, strings } from '../language.js';

/** @import {Table} from '../types.js' */

/** @typedef {Table['rows'][number][number]} Cell */

const t = strings({ ru: { more: 'Показать ещё', all: 'весь период' }, en: { more: 'Show more', all: 'the whole period' } });
const PAGE = 200;
const WEEKDAYS = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

/** The names of weekdays and of months, which sort in the calendar's order. 2024 began on a Monday. */
const CALENDAR = [
  ...WEEKDAYS.map((_, day) => new Date(2024, 0, 1 + day).toLocaleString(language, { weekday: 'long' })),
  ...Array.from({ length: 12 }, (_, month) => new Date(2024, month, 1).toLocaleString(language, { month: 'long' })),
];

/** A table stored by 0.2.0 has its keys as the API spells them: `friday`, `09`, `NQ · all`. @param {string} key */
const readable = (key) => key.split(' · ').map((part) => {
  const day = WEEKDAYS.indexOf(part);
  if (day >= 0) return CALENDAR[day];
  return part === 'all' ? t.all : part.replace(/^\d\d$/, '$&:00');
}).join(' · ');

/** One number of decimals for a column, so that its points line up. @param {Cell[]} cells */
function formatOf(cells) {
  const numbers = cells.filter((cell) => typeof cell === 'number');
  if (!numbers.length) return null;
  const digits = numbers.every(Number.isInteger) ? 0 : numbers.every((number) => Math.abs(number) < 0.1) ? 4 : 2;
  return new Intl.NumberFormat(language, { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** A price is text, such as «1 200 ₽», and sorts by its figure. @param {Cell} cell */
const withoutThousands = (cell) => String(cell).replace(/(?<=\d)[\s,](?=\d{3}\b)/g, '');

/** Empty cells go last in either direction. @param {Cell} a @param {Cell} b @param {number} sign */
function compare(a, b, sign) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  const places = [a, b].map((cell) => CALENDAR.indexOf(readable(String(cell))));
  if (places[0] >= 0 && places[1] >= 0) return sign * (places[0] - places[1]);
  return sign * (typeof a === 'number' && typeof b === 'number' ? a - b : withoutThousands(a).localeCompare(withoutThousands(b), language, { numeric: true }));
}

/** @param {Table} table */
export function sortableTable({ columns, rows }) {
  const formats = columns.map((_, index) => formatOf(rows.map((row) => row[index])));
  const body = h('tbody');
  const more = button(t.more, () => draw(body.rows.length + PAGE), { class: 'button quiet small' });
  const headers = columns.map(({ label }, index) =>
    h('th', { class: formats[index] && 'number' }, button(label, () => sort(index), { class: 'sort' })));
  let sorted = rows;

  /** Descending, ascending, then as it came. @param {number} index */
  function sort(index) {
    const was = headers[index].ariaSort;
    const order = was === 'descending' ? 'ascending' : was ? null : 'descending';
    headers.forEach((header, other) => (header.ariaSort = other === index ? order : null));
    sorted = order ? rows.toSorted((a, b) => compare(a[index], b[index], was ? 1 : -1)) : rows;
    draw(PAGE);
  }

  /** @param {number} count */
  function draw(count) {
    fill(body, sorted.slice(0, count).map((row) => h('tr', null, row.map((cell, index) =>
      h('td', { class: formats[index] && 'number' }, typeof cell === 'number' ? formats[index]?.format(cell) : columns[index].key === 'key' ? readable(cell ?? '—') : cell || '—')))));
    more.hidden = count >= rows.length;
  }

  draw(PAGE);
  return h('div', { class: 'table-scroll data', tabindex: 0 },
    h('table', { class: 'table' }, h('thead', null, h('tr', null, headers)), body), more);
}
