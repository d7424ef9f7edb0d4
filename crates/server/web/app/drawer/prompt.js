// A PromptDraft: its budget, what was trimmed, its messages and its hash.

import { api } from '../api.js';
import { button, copy, fill, h, icon, iconButton } from '../dom.js';
import { CODES } from '../errors/codes.js';
import { translated } from '../errors/explain.js';
import { formatNumber } from '../i18n.js';
import { bar, facts, named, section, verbatim } from './parts.js';
import { decisions, mainGeneration } from './report.js';
import { t } from './strings.js';

/**
 * @import {Generation, Report, Snapshot} from './report.js'
 *
 * @typedef {object} Composition what a `prompt` step decided
 * @property {{source: string, revision: string}} template
 * @property {{contextTokens: number, replyTokens: number, historyMessages: number}} budget
 * @property {{tokens: number, allowedTokens: number, passagesKept: number, passagesDropped: number,
 *   historyKept: string[], droppedByTokens: string[], droppedByMessageLimit: number}} trimming
 */

/** @param {Report} report */
export function promptSection(report) {
  const main = mainGeneration(report);
  if (!main) return null;
  /** @type {(Composition | undefined)[]} */
  const compositions = decisions(report, 'prompt');
  const body = h('div', { class: 'stack' });
  const show = (/** @type {Generation} */ generation) => {
    const composition = compositions[generation.ordinal - 1];
    fill(body,
      composition && [budget(composition), trimming(composition)],
      generation.promptSnapshotJson && messages(generation.promptSnapshotJson),
      hash(report.run.id, generation));
  };
  show(main);

  const picker = h('select', { class: 'input', 'aria-label': t.prompt.pick },
    report.generations.map(({ ordinal, task }) => h('option', { selected: ordinal === main.ordinal }, `${ordinal}. ${named(t.tasks, task)}`)));
  picker.addEventListener('change', () => show(report.generations[picker.selectedIndex]));
  const size = compositions[main.ordinal - 1]?.trimming;
  const gist = report.generations.some((generation) => generation.mismatch)
    ? h('span', { class: 'badge danger' }, t.prompt.mismatch)
    : size && t.prompt.gist(formatNumber(size.tokens), formatNumber(size.allowedTokens));
  return section('prompt', gist, report.generations.length > 1 && picker, body);
}

/** The model's window, from left to right. @param {Composition} composition */
function budget({ budget: { contextTokens, replyTokens }, trimming: { tokens, allowedTokens } }) {
  const shares = Object.entries({
    used: tokens,
    free: allowedTokens - tokens,
    margin: contextTokens - replyTokens - allowedTokens,
    reply: replyTokens,
  });
  return h('figure', { class: 'trace-budget' },
    h('figcaption', { class: 'muted' }, t.prompt.window(contextTokens)),
    h('div', { 'aria-hidden': true }, shares.map(([kind, size]) => bar(kind, size / contextTokens))),
    h('ul', null, shares.map(([kind, size]) =>
      h('li', { class: kind }, h('span', { class: 'muted' }, named(t.prompt.shares, kind)), formatNumber(size)))));
}

/** @param {Composition} composition */
function trimming({ template, budget: limits, trimming: cut }) {
  const losses = [
    cut.passagesDropped && t.prompt.passagesDropped(cut.passagesDropped),
    cut.droppedByTokens.length && t.prompt.droppedByTokens(cut.droppedByTokens.length),
    cut.droppedByMessageLimit && t.prompt.droppedByLimit(cut.droppedByMessageLimit, limits.historyMessages),
  ].filter(Boolean);
  return facts([
    [t.prompt.template, [named(t.sources, template.source), ' ', h('code', { class: 'muted' }, template.revision)]],
    [t.prompt.kept, t.prompt.keptCounts(cut.passagesKept, cut.historyKept.length)],
    [t.prompt.trimmed, losses.length ? losses.map((loss) => h('div', { class: 'trace-loss' }, loss)) : t.prompt.nothingTrimmed],
  ]);
}

/** @param {Snapshot} snapshot */
const messages = (snapshot) => [
  h('ol', { class: 'trace-messages' }, snapshot.messages.map(({ role, origin, content }) =>
    h('li', null,
      h('details', null,
        h('summary', null,
          h('code', { class: `trace-role ${role}` }, role),
          h('span', null, named(t.prompt.origins, origin)),
          h('span', { class: 'muted truncate' }, content.slice(0, 120))),
        verbatim(content))))),
  h('small', null, [
    t.prompt.redacted,
    snapshot.omittedMessages && t.prompt.omitted(snapshot.omittedMessages),
    snapshot.truncated && t.prompt.truncated,
  ].filter(Boolean).join(' ')),
];

/** Each fetch of a report rebuilds its prompts and compares their hashes, so to verify is to fetch. @param {string} runId @param {Generation} generation */
function hash(runId, { ordinal, promptHash, mismatch }) {
  const verdict = h('div', { role: 'status' }, mismatch && verdictNotice(mismatch));
  async function verify() {
    fill(verdict);
    /** @type {Report} */
    const { generations } = await api.get(`runs/${runId}/pipeline-debug`);
    const fresh = generations.find((generation) => generation.ordinal === ordinal);
    fill(verdict, verdictNotice(fresh?.promptHash === promptHash ? fresh.mismatch : t.prompt.replaced));
  }
  return h('div', { class: 'trace-hash' },
    h('div', { class: 'row' },
      h('span', { class: 'muted spacer' }, 'promptHash'),
      iconButton('copy', t.prompt.copyHash, () => copy(promptHash)),
      button([icon('refresh'), t.prompt.verify], verify, { class: 'button small' })),
    h('code', null, promptHash),
    verdict);
}

/** @param {string | null} mismatch */
const verdictNotice = (mismatch) =>
  mismatch
    ? h('div', { class: 'notice danger' }, icon('alert'), h('div', null, `${t.prompt.mismatch}: `, mismatch === t.prompt.replaced ? mismatch : translated(CODES.unverifiable, mismatch)))
    : h('p', { class: 'notice ok' }, icon('check'), t.prompt.verified);
