// The improvement loop: questions that went unanswered become examples for the section that answers them.

import { api } from '../api.js';
import { attempt, button, dialog, emptyState, fill, h, iconButton, load, toast } from '../dom.js';
import { may } from '../role.js';
import { assistantPage, card, heading, item, link, list, panel, select, time } from './parts.js';
import { t } from './strings.js';

/**
 * @import {Api, Assistant, Passage, StoredDocument} from '../types.js'
 * @import {Context} from './parts.js'
 * @typedef {Api['UnansweredGroup']} Group
 * @typedef {{base: string, sources: StoredDocument[], reload: () => Promise<void>}} Library
 */

const PARAPHRASES_SHOWN = 3;

/** @param {Context} context */
export const unansweredPage = (context) => assistantPage('unanswered', t.unanswered, context, board);

/** @param {Assistant} assistant */
function board(assistant) {
  const base = `assistants/${encodeURIComponent(assistant.id)}`;
  const { element, reload } = panel(async () => {
    const [{ groups }, { examples }, { documents }] = /** @type {[Api['UnansweredList'], Api['ExampleList'], Api['DocumentList']]} */ (
      await Promise.all([api.get(`${base}/unanswered`), api.get(`${base}/examples`), api.get(`${base}/documents`)]));
    /** @type {Library} */
    const library = { base, sources: documents.filter((source) => source.status === 'ready'), reload };
    return [
      groups.length ? list(groups.map((group) => groupRow(group, library))) : card(emptyState({ icon: 'check', ...t.unanswered.empty })),
      heading(t.examples),
      examples.length ? list(examples.map((example) => exampleRow(example, library))) : h('p', { class: 'notice' }, may('admin') ? t.examples.empty : t.examples.adminAdds),
    ];
  });
  return element;
}

/** @param {Group} group */
const runsOf = (group) => group.questions.map((question) => question.runId);

/** @param {Group} group @param {Library} library */
function groupRow(group, library) {
  const { question, questions } = group;
  const latest = questions.reduce((a, b) => (a.createdAt > b.createdAt ? a : b));
  const paraphrases = [...new Set(questions.map(({ text }) => text))].filter((text) => text !== question).slice(0, PARAPHRASES_SHOWN);
  const downVotes = questions.filter(({ reason }) => reason === 'down_voted').length;
  async function dismiss() {
    await api.post(`${library.base}/unanswered/dismiss`, { runIds: runsOf(group) });
    await library.reload();
  }
  return item(
    [h('a', { class: 'console-link', href: link('conversations', latest.chatId) }, question), paraphrases.map((text) => h('p', { class: 'muted' }, text))],
    [t.unanswered.times(questions.length), downVotes > 0 && t.unanswered.downVotes(downVotes), time(latest.createdAt)],
    may('admin') && button(t.unanswered.attach, () => attach(group, library), { class: 'button small', disabled: !library.sources.length }),
    button(t.unanswered.dismiss, dismiss, { class: 'button small quiet' }));
}

/** @param {Api['Example']} example @param {Library} library */
function exampleRow({ id, question, documentId, heading: section }, { base, sources, reload }) {
  const source = sources.find((candidate) => candidate.id === documentId);
  async function remove() {
    await api.delete(`${base}/examples/${id}`);
    await reload();
  }
  const place = [source ? source.title || source.name : t.examples.orphan, section].filter(Boolean).join(' › ');
  return item(question, [place], may('admin') && iconButton('trash', `${t.remove}: ${question}`, remove));
}

/** Asks which section answers a group, starting from the document that a search likes best. @param {Group} group @param {Library} library */
async function attach(group, { base, sources, reload }) {
  /** @type {Api['SearchResult']} */
  const { hits: [likeliest] } = await api.post(`${base}/search`, { query: group.question, limit: 1, expand: false });
  const wording = h('input', { class: 'input', name: 'question', value: group.question, required: true });
  const sections = h('div');
  const showSections = () => load(sections, async () => {
    /** @type {Api['DocumentWithPassages']} */
    const { passages } = await api.get(`${base}/documents/${picker.value}`);
    return sectionChoices(passages);
  });
  const suggested = sources.find((source) => source.name === likeliest?.document) ?? sources[0];
  const picker = select(t.attach.document, sources.map(({ id, name, title }) => [id, title || name]), suggested.id, showSections);
  const problem = h('div', { role: 'alert' });

  const onsubmit = attempt(async (/** @type {Event} */ event) => {
    event.preventDefault();
    const section = new FormData(form).get('heading');
    if (section === null) return fill(problem, h('p', { class: 'notice danger' }, t.attach.noSection));
    await api.post(`${base}/examples`, { question: wording.value, documentId: picker.value, heading: section, runIds: runsOf(group) });
    modal.close();
    toast(t.attach.done);
    await reload();
  });
  const form = h('form', { class: 'stack console-attach', id: 'attach-example', onsubmit },
    h('label', { class: 'field' }, t.attach.question, wording),
    h('label', { class: 'field' }, t.attach.document, picker),
    sections, problem);
  const actions = [button(t.cancel, () => modal.close()), h('button', { class: 'button primary', form: form.id }, t.attach.submit)];
  const modal = dialog({ title: t.attach.title, body: form, actions, wide: true });
  await showSections();
}

/** @param {Passage[]} passages */
function sectionChoices(passages) {
  const sections = [...Map.groupBy(passages, (passage) => passage.heading)];
  return h('fieldset', null,
    h('legend', null, t.attach.section),
    sections.map(([title, [{ text }]]) =>
      h('label', null,
        h('input', { type: 'radio', name: 'heading', value: title, required: true }),
        h('span', null, h('strong', null, title || t.attach.untitled), h('span', { class: 'muted truncate' }, text.slice(0, 200))))));
}
