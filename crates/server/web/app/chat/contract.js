import { download, query } from '../api.js';
import { blockOf } from '../blocks/blocks.js';
import { button, h, icon } from '../dom.js';
import { t } from './strings.js';
import { termsTable, unplacedList } from './terms.js';

/** @import {Api, Variant} from '../types.js' */
/** @import {Term} from './terms.js' */
/** @import {Conversation} from './conversation.js' */

/**
 * @typedef {Api['Paper']} Paper
 * @typedef {Api['PaperLine']} Line
 * @typedef {{id: string, label: string, critical: boolean, status: 'covered' | 'declined' | 'missing', quotes: string[]}} Field
 * @typedef {{paper: Paper, block: string, runId: string | null | undefined}} Shown
 * @typedef {{fields: Field[], terms: Term[], unplaced: string[], shown: Shown | undefined, isOlder: boolean}} Draft
 */

/** The OpenAPI document leaves a skill's output open, and only `draft` puts fields in it. @param {Api['Output'] | null | undefined} output */
export const fieldsOf = (output) => /** @type {Field[] | undefined} */ (output?.fields);

/** A reply's contract and its other paper, if it has them. @param {Variant} variant @returns {Shown[]} */
export const papersOf = (variant) => /** @type {const} */ (['document', 'paper']).flatMap((block) => {
  const paper = blockOf(variant, block);
  return paper ? [{ paper, block, runId: variant.runId }] : [];
});

/**
 * The deal as it stands on the branch, with its latest paper. An older paper is shown alone, since the terms have moved on.
 * @param {Conversation} conversation @param {Shown} [opened] @returns {Draft | null}
 */
export function draftOf({ replies }, opened) {
  const output = replies.findLast((reply) => fieldsOf(reply.output))?.output;
  const papers = replies.flatMap(papersOf);
  const shown = opened ?? papers.at(-1);
  const isOlder = papers.findLast(({ block }) => block === shown?.block)?.runId !== shown?.runId;
  const fields = fieldsOf(output) ?? [];
  const terms = /** @type {Term[] | undefined} */ (output?.terms) ?? [];
  const unplaced = /** @type {string[] | undefined} */ (output?.unplaced) ?? [];
  return fields.length || shown ? { fields, terms, unplaced, shown, isOlder } : null;
}

/** @param {Paper} paper */
function spansOf({ number = [], place, date, preamble, sections, signatories, template }) {
  const clauses = [...sections.flatMap((section) => section.clauses), ...template?.paragraphs ?? []];
  return [number, place, date, preamble, ...clauses, ...signatories.flatMap(({ details, signature }) => [...details, signature])].flat();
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

/** @param {Api['PaperTable']} table */
const itemsTable = ({ header, rows, total }) => [
  h('table', null,
    h('thead', null, h('tr', null, header.map((label) => h('th', { scope: 'col' }, label)))),
    h('tbody', null, rows.map((row) => h('tr', null, row.map((cell) => h('td', null, cell)))))),
  total && h('p', { class: 'paper-total' }, total),
];

/** @param {Paper} paper */
const body = ({ title, number = [], place, date, preamble, sections, closing, signatories }) => [
  h('h3', null, title, ' ', spans(number)),
  h('div', { class: 'paper-dateline' }, paragraph(place), paragraph(date)),
  paragraph(preamble),
  ...sections.flatMap(({ title: heading, clauses, table }, index) => [
    h('h4', null, `${index + 1}. ${heading}`),
    ...clauses.flatMap((clause, item) => [h('p', null, `${index + 1}.${item + 1}. `, spans(clause)), table?.after === item + 1 && itemsTable(table)]),
  ]),
  h('h4', null, `${sections.length + 1}. ${closing}`),
  h('div', { class: 'paper-signatories' }, signatories.map(({ role, details, signature }) =>
    h('div', null, h('strong', null, role), details.map(paragraph), paragraph(signature)))),
];

/** @param {Paper} paper */
const sheet = (paper) => h('article', { class: 'card paper', lang: 'ru' }, paper.template?.paragraphs.map(paragraph) ?? body(paper));

/** @param {Paper} paper */
function legend(paper) {
  const marks = new Set(spansOf(paper).flatMap(({ mark }) => mark ?? []));
  return h('p', { class: 'row legend' }, [...marks].map((mark) => h('mark', { class: mark }, t.marks[mark])));
}

/** @param {Draft} draft @param {Conversation} conversation */
export function contractView({ fields, terms, unplaced, shown, isOlder }, conversation) {
  /** @param {string} format */
  const save = (format) => download(`runs/${shown?.runId}/document${query({ format, block: shown?.block })}`, `contract.${format}`);
  return h('div', { class: 'stack contract' },
    isOlder
      ? h('p', { class: 'notice' }, icon('info'), t.olderVersion)
      : [
        unplaced.length > 0 && unplacedList(unplaced),
        fields.length > 0 && checklist(fields, !shown),
        terms.length > 0 && termsTable(terms, conversation),
      ],
    shown
      ? [
        h('div', { class: 'row' },
          button([icon('download'), t.download('DOCX')], () => save('docx'), { class: 'button primary' }),
          button('Markdown', () => save('md'), { 'aria-label': t.download('Markdown') }),
          legend(shown.paper)),
        sheet(shown.paper),
      ]
      : h('p', { class: 'paper-placeholder muted' }, t.noPaper));
}
