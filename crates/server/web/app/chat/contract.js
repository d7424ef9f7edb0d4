import { download, query } from '../api.js';
import { blockOf } from '../blocks/blocks.js';
import { button, h, icon } from '../dom.js';
import { t } from './strings.js';

/** @import {Api} from '../types.js' */
/** @import {Conversation} from './conversation.js' */

/**
 * @typedef {Api['Paper']} Paper
 * @typedef {Api['PaperLine']} Line
 * @typedef {{id: string, label: string, critical: boolean, status: 'covered' | 'declined' | 'missing', quotes: string[]}} Field
 * @typedef {{fields: Field[], paper: Paper | undefined}} Draft
 */

/** The OpenAPI document leaves a skill's output open, and only `draft` puts fields in it. @param {Api['Output'] | null | undefined} output */
export const fieldsOf = (output) => /** @type {Field[] | undefined} */ (output?.fields);

/** The contract as it stands on the branch. @param {Conversation} conversation @returns {Draft | null} */
export function draftOf({ replies }) {
  const fields = replies.map(({ output }) => fieldsOf(output)).findLast(Boolean) ?? [];
  const paper = blockOf(replies.findLast((reply) => blockOf(reply, 'document')), 'document');
  return fields.length || paper ? { fields, paper } : null;
}

/** @param {Paper} paper */
function spansOf({ place, date, preamble, sections, signatories }) {
  const clauses = sections.flatMap((section) => section.clauses);
  return [place, date, preamble, ...clauses, ...signatories.flatMap(({ details, signature }) => [...details, signature])].flat();
}

/** @param {Paper} paper */
const blanksLeft = (paper) => t.blanks(spansOf(paper).filter(({ mark }) => mark === 'blank').length);

/** What stands for the contract in the thread. @param {Paper} paper @param {() => void} open */
export const paperCard = (paper, open) =>
  h('div', { class: 'card paper-card' },
    icon('file'),
    h('div', { class: 'spacer' }, h('strong', null, paper.title), h('p', { class: 'muted' }, blanksLeft(paper))),
    button(t.openContract, open, { class: 'button small' }));

/** @param {Field[]} fields @param {boolean} open */
function checklist(fields, open) {
  const covered = fields.filter(({ status }) => status === 'covered').length;
  return h('details', { class: 'card checklist', open },
    h('summary', null,
      h('strong', null, t.terms),
      h('progress', { value: covered, max: fields.length, 'aria-label': t.terms }),
      h('span', { class: 'muted' }, `${covered} ${t.of} ${fields.length}`),
      icon('down')),
    h('ul', null, fields.map(({ label, status, critical, quotes }) =>
      h('li', { class: status },
        h('span', { class: 'tick', role: 'img', 'aria-label': t.fieldStatuses[status] }, status === 'covered' && icon('check')),
        h('div', { class: 'spacer' }, label, quotes.length > 0 && h('p', { class: 'muted' }, quotes.join('; '))),
        status === 'declined' && h('small', { class: 'muted' }, t.fieldStatuses.declined),
        status === 'missing' && !critical && h('small', { class: 'muted' }, t.optional)))));
}

/** @param {Line} line */
const spans = (line) => line.map(({ text, mark }) => (mark ? h('mark', { class: mark, title: t.marks[mark] }, text) : text));

/** @param {Line} line */
const paragraph = (line) => h('p', null, spans(line));

/** @param {Paper} paper */
const sheet = ({ title, place, date, preamble, sections, closing, signatories }) =>
  h('article', { class: 'card paper', lang: 'ru' },
    h('h3', null, title),
    h('div', { class: 'paper-dateline' }, paragraph(place), paragraph(date)),
    paragraph(preamble),
    sections.map((section, index) => [
      h('h4', null, `${index + 1}. ${section.title}`),
      section.clauses.map((clause, number) => h('p', null, `${index + 1}.${number + 1}. `, spans(clause))),
    ]),
    h('h4', null, `${sections.length + 1}. ${closing}`),
    h('div', { class: 'paper-signatories' }, signatories.map(({ role, details, signature }) =>
      h('div', null, h('strong', null, role), details.map(paragraph), paragraph(signature)))));

/** @param {Paper} paper */
function legend(paper) {
  const marks = new Set(spansOf(paper).flatMap(({ mark }) => mark ?? []));
  return h('p', { class: 'row legend' }, [...marks].map((mark) => h('mark', { class: mark }, t.marks[mark])));
}

/** @param {Draft} draft @param {Conversation} conversation */
export function contractView({ fields, paper }, { chat }) {
  /** @param {string} format */
  const save = (format) => download(`chats/${chat?.id}/document${query({ format, branchId: chat?.activeBranchId })}`, `contract.${format}`);
  return h('div', { class: 'stack contract' },
    fields.length > 0 && checklist(fields, !paper),
    paper
      ? [
        h('div', { class: 'row' },
          button([icon('download'), t.download('DOCX')], () => save('docx'), { class: 'button primary' }),
          button('Markdown', () => save('md'), { 'aria-label': t.download('Markdown') }),
          legend(paper)),
        sheet(paper),
      ]
      : h('p', { class: 'paper-placeholder muted' }, t.noPaper));
}
