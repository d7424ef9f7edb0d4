// Importing one file of bars: a preview, the owner's yes, and only then the import.

import { query, upload } from '../api.js';
import { confirm, h, icon } from '../dom.js';
import { withDetails } from '../errors/explain.js';
import { formatNumber } from '../i18n.js';
import { formatDay } from './parts.js';
import { t } from './strings.js';

/**
 * @import {Api} from '../types.js'
 * @typedef {Api['BarImport']} Outcome
 */

const JUMPS_SHOWN = 5;

/** Resolves to what to say of the file, or to null if the owner declined. @param {File} file @param {Record<string, string>} options */
export async function importBars(file, options) {
  /** @type {Outcome} */
  const preview = await upload(`bars${query({ ...options, preview: 'true' })}`, file);
  const { symbol, question } = preview;
  const action = t.preview.actions[question ?? 'none'];
  if (!(await confirm({ title: t.preview.title(symbol), body: describe(file, preview), action, danger: question !== null }))) return null;
  // A yes answers only a question that was asked: if one has arisen since, the server refuses.
  /** @type {Outcome} */
  const { newDays, changedDays, report } = await upload(`bars${query({ ...options, replace: question && 'true' })}`, file);
  return withDetails(t.bars.imported(symbol, formatNumber(newDays), formatNumber(changedDays)), report);
}

/** @param {File} file @param {Outcome} preview */
function describe(file, preview) {
  const { symbol, first, last, hasVolume, jumps, question, fileTicker, report } = preview;
  const counts = /** @type {const} */ (['days', 'newDays', 'changedDays', 'replacedBars', 'skippedRows']);
  const figures = [
    [t.preview.period, `${formatDay(first)} — ${formatDay(last)}`],
    ...counts.map((name) => [t.preview[name], formatNumber(preview[name])]),
    [t.preview.volume, hasVolume ? t.preview.present : t.preview.absent],
  ];
  const days = jumps.slice(0, JUMPS_SHOWN).map(formatDay).join(', ') + (jumps.length > JUMPS_SHOWN ? t.preview.andMore(jumps.length - JUMPS_SHOWN) : '');
  return h('div', { class: 'stack' },
    withDetails(file.name, report),
    h('dl', { class: 'console-figures' }, figures.map(([name, value]) => h('div', null, h('dt', null, name), h('dd', null, value)))),
    jumps.length > 0 && h('p', { class: 'notice warn' }, icon('info'), t.preview.jumps(days)),
    question && h('p', { class: 'notice danger' }, icon('alert'), t.preview.questions[question](symbol, fileTicker ?? '')));
}
