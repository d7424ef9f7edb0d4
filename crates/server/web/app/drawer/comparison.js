// This run's prompt against the previous run's.

import { api } from '../api.js';
import { h, load } from '../dom.js';
import { diffLines } from './diff.js';
import { section, verbatim } from './parts.js';
import { mainGeneration } from './report.js';
import { t } from './strings.js';

/**
 * @import {Line} from './diff.js'
 * @import {Report, Snapshot} from './report.js'
 */

const TAGS = /** @type {const} */ ({ same: 'span', removed: 'del', added: 'ins' });

/** The previous report is fetched only once the section is opened. @param {Report} report @param {string | null} [previousRunId] */
export function comparisonSection(report, previousRunId) {
  if (!previousRunId || !mainGeneration(report)) return null;
  const body = h('div', { class: 'stack' });
  const element = section('comparison', null, body);
  const show = () => load(body, async () => compare(await api.get(`runs/${previousRunId}/pipeline-debug`), report));
  element.addEventListener('toggle', show, { once: true });
  return element;
}

/** @param {Report} previous @param {Report} current */
function compare(previous, current) {
  const [before, after] = [mainGeneration(previous), mainGeneration(current)];
  if (!before?.promptSnapshotJson || !after?.promptSnapshotJson) return h('p', { class: 'muted' }, t.comparison.impossible);
  if (before.promptHash === after.promptHash) return h('p', { class: 'muted' }, t.comparison.identical);
  const lines = diffLines(linesOf(before.promptSnapshotJson), linesOf(after.promptSnapshotJson));
  const count = (/** @type {Line['kind']} */ kind) => lines.filter((line) => line.kind === kind).length;
  if (count('same') === lines.length) return h('p', { class: 'muted' }, t.comparison.hidden);
  return [
    h('p', { class: 'muted' }, t.comparison.counts(count('added'), count('removed'))),
    h('div', { class: 'trace-diff' }, verbatim(folded(lines))),
  ];
}

/** @param {Snapshot} snapshot */
const linesOf = ({ messages }) => messages.flatMap(({ role, content }) => [`[${role}]`, ...content.split('\n').filter(Boolean)]);

/** Keeps one unchanged line on each side of a change, and counts the rest. @param {Line[]} lines */
function folded(lines) {
  const isShown = (/** @type {number} */ at) => lines.slice(Math.max(at - 1, 0), at + 2).some((line) => line.kind !== 'same');
  let skipped = 0;
  return lines.map(({ kind, text }, at) => {
    skipped = isShown(at) ? 0 : skipped + 1;
    if (!skipped) return h(TAGS[kind], null, text);
    const endsFold = at === lines.length - 1 || isShown(at + 1);
    return endsFold && h('span', { class: 'trace-fold' }, t.comparison.folded(skipped));
  });
}
