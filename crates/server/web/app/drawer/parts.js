// The small pieces that every section is built from.

import { h, icon } from '../dom.js';
import { formatNumber } from '../i18n.js';
import { t } from './strings.js';

/** @import {Child} from '../dom.js' */

/** The reader's choices outlive a redraw, so that paging through replies keeps the same sections open. */
const opened = new Set(['steps']);

/**
 * @param {keyof typeof t.sections} name
 * @param {Child} gist what the section holds, shown while it is closed too
 * @param {...Child} children
 */
export function section(name, gist, ...children) {
  const ontoggle = () => (element.open ? opened.add(name) : opened.delete(name));
  const element = h('details', { class: 'trace-section', 'data-section': name, open: opened.has(name), ontoggle },
    h('summary', null, icon('right'), h('h3', null, t.sections[name]), h('span', { class: 'trace-gist truncate' }, gist)),
    h('div', { class: 'stack' }, ...children));
  return element;
}

/** The server may know names that this page doesn't: those show as they are. @param {Record<string, string>} names @param {string} key */
export const named = (names, key) => (Object.hasOwn(names, key) ? names[key] : key);

/** Labelled values; one that is absent is left out. @param {[string, Child][]} pairs */
export const facts = (pairs) =>
  h('dl', { class: 'trace-facts' },
    pairs.filter(([, value]) => value || value === 0).map(([label, value]) => [h('dt', null, label), h('dd', null, value)]));

/** Null for none. @param {string[] | undefined} texts @param {string} [tone] */
export const tags = (texts, tone = '') =>
  texts?.length ? h('ul', { class: 'trace-tags' }, texts.map((text) => h('li', { class: `badge ${tone}` }, text))) : null;

/** @type {Record<string, string>} */
const TONES = { accepted: 'ok', rejected: 'warn', incomplete: 'warn', interrupted: 'warn', failed: 'danger' };

/** @param {string} status a step's or a call's */
export const statusBadge = (status) => h('span', { class: `badge ${TONES[status] ?? ''}` }, named(t.statuses, status));

/** A stretch of a track, in shares of its length. @param {string} kind @param {number} length @param {number} [start] */
export function bar(kind, length, start = 0) {
  const element = h('span', { class: `trace-bar ${kind}` });
  element.style.setProperty('--length', String(length || 0));
  element.style.setProperty('--start', String(start || 0));
  return element;
}

/** @param {...Child} bars */
export const track = (...bars) => h('span', { class: 'trace-track', 'aria-hidden': true }, ...bars);

/** @param {{title: string, note?: string, share: number, score: string, mark?: string | false}[]} entries best first */
export const ranking = (entries) =>
  h('ol', { class: 'trace-ranking' }, entries.map(({ title, note, share, score, mark }) =>
    h('li', null,
      h('div', null, h('div', null, title, ' ', mark && h('span', { class: 'badge accent' }, mark)), note && h('small', null, note)),
      track(bar(mark ? 'chosen' : '', Math.max(share, 0))),
      h('span', { class: 'trace-number' }, score))));

/** Long text scrolls, so it takes the focus. @param {Child} text */
export const verbatim = (text) => h('pre', { class: 'trace-text verbatim', tabindex: 0 }, text);

const JSON_TOKEN = /("(?:[^"\\]|\\.)*":?)/;

/** Indented JSON, with its keys set back. @param {unknown} value */
export const json = (value) =>
  verbatim(JSON.stringify(value ?? null, null, 2).split(JSON_TOKEN)
    .map((piece) => (piece.endsWith('":') ? h('span', { class: 'muted' }, piece) : piece)));

/** @param {number} milliseconds */
export const formatDuration = (milliseconds) =>
  milliseconds >= 1000 ? t.seconds(formatNumber(milliseconds / 1000, 1))
  : milliseconds >= 0.1 ? t.milliseconds(formatNumber(milliseconds, milliseconds < 10 ? 1 : 0))
  : t.milliseconds(`<${formatNumber(0.1)}`);

/** @param {number} share */
export const formatShare = (share) => `${Math.round(share * 100)}%`;
