// What each skill decided. A section is null when the run has nothing to put in it.

import { fieldsOf } from '../chat/contract.js';
import { h } from '../dom.js';
import { formatNumber } from '../i18n.js';
import { changedLeaves } from './diff.js';
import { facts, formatShare, named, ranking, section, tags } from './parts.js';
import { decision, decisions, stateOf, titleOf } from './report.js';
import { t } from './strings.js';

/** @import {Citation} from '../types.js' */
/** @import {Report, Turn} from './report.js' */

/** @param {Report} report */
export function routeSection(report) {
  const route = decision(report, 'route');
  if (!route) return null;
  const entries = Object.entries(route.fits).sort(([, a], [, b]) => b - a).map(([skill, fit]) => (
    { title: named(t.skills, skill), share: fit, score: formatShare(fit), mark: skill === route.skill && t.route.chosen }));
  return section('route', named(t.skills, route.skill), ranking(entries), h('p', { class: 'muted' }, named(t.route.by, route.by)));
}

/** @param {Report} report */
export function searchSection(report) {
  const searches = decisions(report, 'search');
  if (!searches.length) return null;
  const expansion = decision(report, 'expansion') ?? {};
  const citations = decision(report, 'decision')?.citations ?? [];
  return section('search', t.search.gist(searches.flatMap((search) => search.passages).length),
    facts([
      [t.search.refinements, tags(expansion.refinements)],
      [t.search.subqueries, tags(expansion.subqueries)],
      [t.search.notes, expansion.notes],
    ]),
    searches.map((search) => [
      facts([
        [t.search.mode, search.mode && named(t.search.modes, search.mode)],
        [t.search.confidence, formatShare(search.confidence)],
        [t.search.unknownWords, tags(search.unknownWords, 'warn')],
      ]),
      passages(search.passages, citations),
    ]));
}

/** @param {{source: Citation, score: number}[]} ranked @param {Citation[]} citations */
function passages(ranked, citations) {
  const best = Math.max(...ranked.map(({ score }) => score));
  const key = (/** @type {Citation} */ { document, heading, clause }) => JSON.stringify([document, heading, clause]);
  const cited = new Set(citations.map(key));
  return ranking(ranked.map(({ source, score }) => ({
    title: titleOf(source),
    note: [source.document, ...source.path].join(' › '),
    share: score / best,
    score: formatNumber(score, 1),
    mark: cited.has(key(source)) && t.search.cited,
  })));
}

/** @param {Report} report @param {Turn} turn */
export function topicsSection(report, turn) {
  const { current_topics: current = [], covered_topics: covered = [] } = stateOf(report);
  if (turn.skill !== 'consult' || !(current.length || covered.length)) return null;
  const offered = decision(report, 'decision')?.offered_topic;
  return section('topics', t.topics.gist(covered.length),
    facts([
      [t.topics.current, tags(current) ?? '—'],
      [t.topics.covered, tags(covered, 'ok') ?? '—'],
      [t.topics.offered, offered ? tags([offered], 'accent') : '—'],
    ]));
}

/** @param {Report} report */
export function querySection(report) {
  const step = decision(report, 'query');
  if (!step) return null;
  const changes = changedLeaves(step.previous, step.query);
  const rows = changes.map(({ path, before, after }) =>
    h('tr', null,
      h('td', null, h('code', null, path)),
      h('td', null, before ? h('del', null, before) : '—'),
      h('td', null, after ? h('ins', null, after) : '—')));
  const table = h('table', { class: 'table trace-changes' },
    h('thead', null, h('tr', null, t.query.columns.map((column) => h('th', null, column)))),
    h('tbody', null, rows));
  return section('query', step.previous ? t.query.gist(changes.length) : t.query.fresh,
    changes.length ? table : h('p', { class: 'muted' }, t.query.same));
}

/** @param {Report} report @param {Turn} turn */
export function fieldsSection(report, turn) {
  const step = decision(report, 'fields');
  if (!step?.type) return null;
  const names = Object.fromEntries((fieldsOf(turn.output) ?? []).map((field) => [field.id, field.label]));
  const labels = (/** @type {string[]} */ ids) => ids.map((id) => named(names, id));
  const phrases = decisions(report, 'phrases').flat();
  const heard = phrases.map(([text, label]) =>
    h('div', null, t.quote(text), h('span', { class: 'muted' }, ' → ', h('code', null, label))));
  return section('fields', t.fields.gist(step.missing.length),
    facts([
      [t.fields.type, h('code', null, step.type)],
      [t.fields.missing, tags(labels(step.missing), 'warn') ?? '—'],
      [t.fields.covered, tags(labels(step.covered), 'ok') ?? '—'],
      [t.fields.declined, tags(labels(step.declined))],
      [t.fields.questions, t.outOf(step.questions, step.limit)],
      [t.fields.heard, heard.length > 0 && heard],
    ]));
}
