// Everything that the model proposed, with code's verdict on it.

import { h } from '../dom.js';
import { json, named, section, statusBadge, verbatim } from './parts.js';
import { verdictOf } from './report.js';
import { t } from './strings.js';

/** @import {Generation, Report} from './report.js' */

/** @param {Report} report */
export function proposalsSection({ generations }) {
  const sent = generations.filter((generation) => generation.sent);
  if (!sent.length) return null;
  const accepted = sent.filter((generation) => verdictOf(generation) === 'accepted');
  return section('proposals', t.proposals.gist(accepted.length, sent.length), sent.map(card));
}

/** @param {Generation} generation */
function card(generation) {
  const { reason, proposal, usage } = generation.result ?? {};
  return h('div', { class: 'trace-proposal' },
    h('div', { class: 'row' },
      h('strong', { class: 'spacer' }, `${generation.ordinal}. ${named(t.tasks, generation.task)}`),
      statusBadge(verdictOf(generation))),
    proposal && readable(proposal),
    reason && h('p', { class: 'trace-loss' }, reason),
    h('small', null, generation.model, usage && ` · ${t.proposals.usage(usage.promptTokens, usage.completionTokens)}`));
}

/** @param {string} proposal JSON or prose */
function readable(proposal) {
  try {
    return json(JSON.parse(proposal));
  } catch {
    return verbatim(proposal);
  }
}
