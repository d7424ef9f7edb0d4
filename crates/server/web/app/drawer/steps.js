// The run's steps as a waterfall; each opens on what it decided.

import { h } from '../dom.js';
import { bar, formatDuration, json, named, section, statusBadge, track } from './parts.js';
import { durationOf } from './report.js';
import { t } from './strings.js';

/** @import {Report, Step} from './report.js' */

/** @param {Report} report */
export function stepsSection({ steps }) {
  if (!steps.length) return null;
  const total = durationOf(steps);
  const rows = steps.map((step, index) => row(step, durationOf(steps.slice(0, index)), total));
  return section('steps', t.stepCount(steps.length), h('ol', { class: 'trace-steps' }, rows));
}

/** @param {Step} step @param {number} began @param {number} total */
function row({ name, type, status, durationMs, outputJson }, began, total) {
  const isCall = type === 'llm';
  return h('li', null,
    h('details', null,
      h('summary', null,
        h('code', { class: `trace-phase ${type}` }, type),
        h('span', { class: 'trace-step-name' },
          named(isCall ? t.tasks : t.steps, name), ' ', (isCall || status === 'failed') && statusBadge(status)),
        track(bar(type, (durationMs ?? 0) / total, began / total)),
        h('span', { class: 'trace-number' }, durationMs === null ? '—' : formatDuration(durationMs))),
      json({ [name]: outputJson })));
}
