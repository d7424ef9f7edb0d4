// "Why this answer?" in plain words: the outcome, then the few decisions that led to it.

import { blockOf } from '../blocks/blocks.js';
import { fieldsOf } from '../chat/contract.js';
import { h, icon } from '../dom.js';
import { explain } from '../errors/explain.js';
import { formatNumber } from '../i18n.js';
import { language } from '../language.js';
import { formatDuration, formatShare, named } from './parts.js';
import { decision, durationOf, stateOf, titleOf, usageOf, verdictOf } from './report.js';
import { t } from './strings.js';

/**
 * @import {Report, Turn} from './report.js'
 * @typedef {{label: string, text: string, note?: string | null | false, tone?: string}} Reason
 */

const SETBACKS = ['not_found', 'unsupported', 'clarify', 'handoff'];

/** @param {Report} report @param {Turn} turn */
export function summary(report, turn) {
  const { status, error, answer } = report.run;
  const outcome = String(turn.output?.outcome ?? turn.skill ?? '');
  const headline = status === 'complete' ? named(t.outcomes, outcome) : named(t.endings, status);
  const tone = error ? 'danger' : status !== 'complete' || SETBACKS.includes(outcome) ? 'warn' : 'ok';
  const reasons = [routed, corrected, understood, found, queried, collected, written, offered].flatMap((reason) => reason(report, turn) ?? []);
  return h('section', { class: 'trace-summary', 'aria-label': t.why.title },
    h('p', { class: 'trace-eyebrow truncate' }, t.why.title, answer && ` · ${t.quote(opening(answer))}`),
    h('h3', { class: tone }, icon(tone === 'ok' ? 'check' : 'alert'), headline),
    error && h('div', { class: 'notice danger' }, explain(error)),
    h('ol', { class: 'trace-reasons' }, reasons.map((reason) =>
      h('li', { class: reason.tone },
        h('span', { class: 'muted' }, reason.label),
        h('div', null, reason.text, reason.note && h('small', null, reason.note))))),
    figures(report));
}

/** Enough to tell which reply this is about. @param {string} answer Markdown */
const opening = (answer) => answer.split('\n', 1)[0].replace(/[*#`]/g, '').trim().slice(0, 200);

/** @param {Report} report */
function figures(report) {
  const usage = usageOf(report);
  const values = [
    [t.figures.time, formatDuration(durationOf(report.steps))],
    [t.figures.calls, formatNumber(report.generations.filter((generation) => generation.sent).length)],
    [t.figures.tokens, usage ? `${formatNumber(usage.promptTokens)} → ${formatNumber(usage.completionTokens)}` : '—'],
  ];
  return h('dl', { class: 'trace-figures' }, values.map(([label, value]) => h('div', null, h('dt', null, label), h('dd', null, value))));
}

/** @typedef {(report: Report, turn: Turn) => Reason | undefined} Explain */

/** @type {Explain} */
function routed(report) {
  const route = decision(report, 'route');
  return route && { label: t.why.skill, text: named(t.skills, route.skill), note: named(t.route.by, route.by) };
}

/** @type {Explain} */
function corrected(report) {
  const transform = decision(report, 'message_transform');
  return transform?.selected ? { label: t.why.input, text: named(t.why.transforms, transform.kind) } : undefined;
}

/** @type {Explain} */
function understood(report) {
  const reading = decision(report, 'reading');
  if (!reading) return undefined;
  const { intent, awaited } = reading;
  if (awaited?.kind === 'contact' && intent === 'question') return { label: t.why.message, text: t.why.contact };
  const offer = (intent === 'yes' || intent === 'no') && awaited?.heading;
  return { label: t.why.message, text: named(t.intents, intent), note: offer && t.why.inReplyTo(t.quote(offer)) };
}

/** @type {Explain} */
function found(report) {
  const search = decision(report, 'search');
  const citations = decision(report, 'decision')?.citations ?? [];
  const confidence = search && t.why.confidence(formatShare(search.confidence));
  if (citations.length) {
    const documents = new Set(citations.map((citation) => citation.document));
    const text = citations.map((citation) => t.quote(titleOf(citation))).join(', ');
    return { label: t.why.source, text, note: [[...documents].join(', '), confidence].filter(Boolean).join(' · ') };
  }
  if (!search) return undefined;
  const text = search.unknownWords.length ? t.why.unknownWords(search.unknownWords.map(t.quote).join(', ')) : t.why.noPassage;
  return { label: t.why.search, text, note: confidence, tone: 'warn' };
}

/** @type {Explain} */
function queried(report, turn) {
  const query = decision(report, 'query');
  if (!query) return undefined;
  const chips = blockOf(turn, 'chips')?.chips.map((chip) => chip.label);
  const text = chips?.join(' · ') || (query.previous ? t.why.refinedQuery : t.why.newQuery);
  return { label: t.why.query, text, note: t.why.rows(query.rows, query.days) };
}

/** @type {Explain} */
function collected(report, turn) {
  const fields = fieldsOf(turn.output);
  if (!fields?.length) return undefined;
  const missing = fields.filter((field) => field.critical && field.status !== 'covered');
  const text = missing.length ? t.why.missing(missing.map((field) => field.label.toLowerCase()).join(', ')) : t.why.nothingMissing;
  const { reason } = stateOf(report);
  return { label: t.why.terms, text, note: reason && named(t.fields.reasons, reason) };
}

/** @type {Explain} */
function written({ generation, generations, run }, turn) {
  if (!generation || !run.answer || run.status === 'aborted') return undefined;
  const label = t.why.text;
  const note = generation.result?.reason;
  switch (verdictOf(generation)) {
    case 'accepted': {
      const repaired = generations.some((other) => other.task === generation.task && verdictOf(other) === 'rejected');
      return { label, text: t.why.byModel(generation.model ?? ''), note: turn.skill !== 'chat' && (repaired ? t.why.repaired : t.why.checked) };
    }
    case 'not_sent':
      return { label, text: t.why.byCode, note: generation.result?.translations[language] ?? note };
    case 'rejected':
      return { label, text: t.why.rejected, note, tone: 'warn' };
    case 'failed':
      return { label, text: t.why.modelDown, note, tone: 'warn' };
    default:
      return { label, text: t.why.brokeOff, note, tone: 'warn' };
  }
}

/** @type {Explain} */
function offered(report) {
  const { offered_topic: topic, ui_ctaIntent: call } = decision(report, 'decision') ?? {};
  if (topic) return { label: t.why.next, text: t.why.offered(t.quote(topic)) };
  return call === 'booking' ? { label: t.why.next, text: t.why.booking } : undefined;
}
