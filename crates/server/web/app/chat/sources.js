import { api, download } from '../api.js';
import { sourceLabel } from '../blocks/blocks.js';
import { button, dialog, emptyState, h, icon, load } from '../dom.js';
import { markdown } from '../markdown.js';
import { may } from '../role.js';
import { t } from './strings.js';

/** @import {Api, Citation, Passage} from '../types.js' */
/** @import {Library} from './library.js' */

/** How many passages stand on each side of the cited one: a document may have tens of thousands. */
const CONTEXT = 60;

/** @param {Citation[]} sources @param {Library} library */
export const sourceList = (sources, library) =>
  h('div', { class: 'row sources', role: 'group', 'aria-label': t.sources }, sources.map((source) =>
    button([icon('book'), h('span', { class: 'truncate' }, sourceLabel(source))], () => openSource(source, library), { class: 'chip', title: source.document })));

/**
 * The file may have been edited since the answer, so the ordinal counts only while its heading agrees.
 * @param {Passage[]} passages @param {Citation} source
 */
function locate(passages, { passage, heading, clause }) {
  const exact = passages.findIndex((other) => other.passage === passage && other.heading === heading);
  return exact >= 0 ? exact : passages.findIndex((other) => other.heading === heading && (!clause || other.clause === clause));
}

/** @param {Passage} passage */
const headingOf = ({ heading, sheet, page }) => [heading || sheet, page && `${t.page} ${page}`].filter(Boolean).join(' · ');

/** @param {Passage[]} passages @param {Citation} source */
function excerpt(passages, source) {
  const cited = locate(passages, source);
  const shown = passages.slice(Math.max(0, cited - CONTEXT), cited + CONTEXT);
  return shown.map((passage, index) => {
    const heading = headingOf(passage);
    const isCited = passage === passages[cited];
    return h('section', { class: isCited ? 'passage cited' : 'passage', 'aria-current': isCited },
      heading && (index === 0 || heading !== headingOf(shown[index - 1])) && h('h3', null, heading),
      h('div', { class: 'passage-text' }, passage.clause && h('span', { class: 'muted' }, `${passage.clause}.`), markdown(passage.text)));
  });
}

/** @param {Citation} source @param {Library} library */
async function openSource(source, library) {
  const body = h('div');
  dialog({ title: source.path[0] ?? source.document, body, wide: true });
  await load(body, async () => {
    const entry = (await library.all()).find(({ name }) => name === source.document);
    if (!entry) return emptyState({ icon: 'file', title: t.sourceGone, text: t.sourceGoneHint });
    /** @type {Api['DocumentWithPassages']} */
    const { passages } = await api.get(entry.url);
    const isDownloadable = may('operator') || library.attachments.includes(entry);
    return [
      h('p', { class: 'row muted source-file' },
        h('span', { class: 'truncate spacer' }, entry.name),
        isDownloadable && button([icon('download'), t.original], () => download(`${entry.url}/file`, entry.name), { class: 'button small' })),
      excerpt(passages, source),
    ];
  });
  body.querySelector('.cited')?.scrollIntoView({ block: 'center' });
}
