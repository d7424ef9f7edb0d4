// The Pipeline drawer: why a reply came out as it did.

import { api, save } from '../api.js';
import { button, copy, emptyState, h, icon, load } from '../dom.js';
import { comparisonSection } from './comparison.js';
import { json, section } from './parts.js';
import { profileSection } from './profile.js';
import { promptSection } from './prompt.js';
import { proposalsSection } from './proposals.js';
import { fieldsSection, querySection, routeSection, searchSection, topicsSection } from './skills.js';
import { stepsSection } from './steps.js';
import { t } from './strings.js';
import { summary } from './summary.js';

/** @import {Api} from '../types.js' */
/** @import {Report, Turn} from './report.js' */

/**
 * @param {Element} container
 * @param {{chatId?: string | null, runId?: string | null, previousRunId?: string | null}} subject with no `runId`, the chat's last run
 */
export function renderDrawer(container, { chatId, runId, previousRunId }) {
  const nothingYet = () => emptyState({ icon: 'pipeline', ...t.empty });
  return load(container, async () => {
    if (!chatId) return nothingYet();
    /** @type {Api['Report']} */
    const reply = await api.get(runId ? `runs/${runId}/pipeline-debug` : `chats/${chatId}/pipeline-debug`);
    const { run, resolvedActiveProfile: profile } = reply;
    if (!run) return h('div', { class: 'trace' }, nothingYet(), profile && profileSection(chatId, profile));
    const report = { ...reply, run };
    return trace(chatId, report, await turnOf(report), previousRunId);
  });
}

/** A run that failed has no reply to fetch. @param {Report} report @returns {Promise<Turn>} */
const turnOf = async ({ run }) => (run.answer ? api.get(`runs/${run.id}`) : { skill: null, output: null, blocks: null });

/** @param {string} chatId @param {Report} report @param {Turn} turn @param {string | null} [previousRunId] */
const trace = (chatId, report, turn, previousRunId) =>
  h('div', { class: 'trace', 'data-run': report.run.id },
    summary(report, turn),
    stepsSection(report),
    routeSection(report),
    searchSection(report),
    topicsSection(report, turn),
    querySection(report),
    fieldsSection(report, turn),
    proposalsSection(report),
    promptSection(report),
    comparisonSection(report, previousRunId),
    profileSection(chatId, report.run.profile),
    Object.keys(report.state).length > 0 && section('state', null, json(report.state)),
    footer(report));

/** @param {Report} report */
function footer(report) {
  const download = () => save(new Blob([JSON.stringify(report, null, 2)], { type: 'application/json' }), `${report.run.id}.json`);
  return h('div', { class: 'trace-footer row' },
    button([icon('download'), t.download], download, { class: 'button small quiet' }),
    button([icon('copy'), t.copyId], () => copy(report.run.id), { class: 'button small quiet', title: report.run.id }));
}
