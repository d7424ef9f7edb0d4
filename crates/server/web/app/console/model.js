// The model's connection, and what it has been used for.

import { api } from '../api.js';
import { button, emptyState, h, icon } from '../dom.js';
import { explain } from '../errors/explain.js';
import { formatNumber } from '../i18n.js';
import { may } from '../role.js';
import { card, formatDay, heading, item, list, nameOf, panel, table } from './parts.js';
import { t } from './strings.js';

/**
 * @import {Api, Assistant} from '../types.js'
 * @import {Context} from './parts.js'
 */

const SETUP = 'SUFLER_LLM_URL=http://localhost:11434/v1 \\\nSUFLER_LLM_MODEL=qwen3:4b \\\nsufler serve';
const FIGURES = /** @type {const} */ (['calls', 'promptTokens', 'completionTokens', 'cost']);

/** @param {Context} context */
export function modelPage({ assistants }) {
  // A check is a real call, which may be paid for: it waits to be asked.
  let isAsked = false;
  const connection = panel(async () => {
    /** @type {Api['AssistantList']} */
    const { model } = await api.get('assistants');
    check.hidden = !model || !may('owner');
    if (!model) return card(emptyState({ icon: 'info', ...t.model.none, action: h('pre', { class: 'console-code verbatim' }, SETUP) }));
    if (!may('owner')) return list(item(h('strong', null, model), []));
    if (!isAsked) return list(item(h('strong', null, model), [t.model.hint], h('span', { class: 'badge' }, t.model.unchecked)));
    /** @type {Api['ProviderCheckList']} */
    const { providers } = await api.post('providers/check');
    return list(providers.map(providerRow));
  });
  const check = button([icon('refresh'), t.model.check], () => {
    isAsked = true;
    return connection.reload();
  }, { hidden: true });
  connection.element.role = 'status';
  const spending = panel(async () => {
    /** @type {Api['UsageList']} */
    const { usage } = await api.get('usage');
    return usageReport(usage, assistants);
  });
  return [heading(t.model, check), connection.element, heading(t.usage), spending.element];
}

/** @param {Api['ProviderCheck']} provider */
const providerRow = ({ name, model, ok, problem, milliseconds }) =>
  item([h('strong', null, model), problem && h('div', { class: 'console-error' }, explain(problem))],
    [name, ok && t.model.latency(milliseconds)],
    h('span', { class: ok ? 'badge ok' : 'badge danger' }, ok ? t.model.up : t.model.down));

/** @param {Api['DayOfUsage'][]} usage @param {Assistant[]} assistants */
function usageReport(usage, assistants) {
  if (!usage.length) return card(emptyState({ icon: 'chart', ...t.usage.empty }));
  const figures = FIGURES.filter((figure) => figure !== 'cost' || usage.some(({ cost }) => cost));
  const totals = figures.map((figure) =>
    h('div', { class: 'card' },
      h('dt', { class: 'muted' }, t.usage.figures[figure]),
      h('dd', null, formatNumber(usage.reduce((total, entry) => total + entry[figure], 0), 4))));
  const rows = usage.toSorted((a, b) => b.day.localeCompare(a.day)).map((entry) =>
    [formatDay(entry.day), nameOf(assistants, entry.assistant), ...figures.map((figure) => formatNumber(entry[figure], 4))]);
  const columns = [t.usage.day, t.assistant, ...figures.map((figure) => t.usage.figures[figure])];
  return [h('dl', { class: 'console-totals' }, totals), table(t.usage.title, columns, rows, 2)];
}
