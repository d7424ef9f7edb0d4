// An assistant's documents: upload, status, findings, view, download and removal.

import { api, download, upload } from '../api.js';
import { button, confirm, dialog, emptyState, fill, h, icon, iconButton, load } from '../dom.js';
import { explain, fileError } from '../errors/explain.js';
import { formatBytes } from '../i18n.js';
import { may } from '../role.js';
import { assistantPage, card, dropZone, item, list, panel, sendEach } from './parts.js';
import { t } from './strings.js';
import { tablesView } from './tables.js';

/**
 * @import {Api, Assistant, StoredDocument} from '../types.js'
 * @import {Context} from './parts.js'
 * @typedef {Api['Finding']} Finding
 */

/** A shorter list needs no filter. */
const FILTER_FROM = 12;
/** While a scan is being recognised, the list is loaded again this often. */
const POLL_MS = 3000;
const TONES = { ready: 'ok', reading: 'warn', failed: 'danger' };

/** @param {Context} context */
export const documentsPage = (context) => assistantPage('documents', t.documents, context, library);

/** @param {Assistant} assistant */
function library(assistant) {
  const base = `assistants/${encodeURIComponent(assistant.id)}`;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let poll;
  /** @type {ReturnType<typeof panel>} */
  const shelf = panel(async () => {
    const [{ documents }, { findings }] = /** @type {[Api['DocumentList'], Api['DiagnosticList']]} */ (
      await Promise.all([api.get(`${base}/documents`), api.get(`${base}/findings`)]));
    clearTimeout(poll);
    if (documents.some(({ status }) => status === 'reading')) poll = setTimeout(() => shelf.element.isConnected && shelf.reload(), POLL_MS);
    return [findingsCard(findings), catalogue(documents, (source) => row(`${base}/documents/${source.id}`, source, removed))];
  });
  const log = h('div', { class: 'stack console-log', role: 'status' });
  function removed() {
    fill(log);
    return shelf.reload();
  }
  const zone = dropZone(t.documents.drop, async (files) => {
    await sendEach(log, files, async (file) => {
      /** @type {StoredDocument} */
      const { problem, status } = await upload(`${base}/documents`, file);
      if (problem) throw fileError(problem);
      return status === 'reading' ? t.documents.recognising : t.documents.added;
    });
    await shelf.reload();
  });
  return [!assistant.skills.includes('consult') && h('p', { class: 'notice' }, icon('info'), t.documents.unused), may('admin') && zone, log, shelf.element];
}

/** Failed files come first: they are the ones that need the owner. @param {StoredDocument[]} sources @param {(source: StoredDocument) => HTMLElement} render */
function catalogue(sources, render) {
  if (!sources.length) return card(emptyState({ icon: 'file', ...t.documents.empty, ...(!may('admin') && { text: t.documents.adminUploads }) }));
  const rows = sources.toSorted((a, b) => Number(b.status === 'failed') - Number(a.status === 'failed')).map(render);
  const count = h('h3', { role: 'status' }, t.documents.count(rows.length));
  const oninput = () => {
    const wanted = filter.value.trim().toLowerCase();
    rows.forEach((element) => (element.hidden = !element.textContent?.toLowerCase().includes(wanted)));
    fill(count, t.documents.count(rows.filter((element) => !element.hidden).length));
  };
  const filter = h('input', { class: 'input', type: 'search', placeholder: t.documents.filter, 'aria-label': t.documents.filter, oninput });
  return [h('div', { class: 'console-toolbar' }, count, rows.length >= FILTER_FROM && filter), list(rows)];
}

/** @param {string} path @param {StoredDocument} source @param {() => unknown} onRemoved */
function row(path, source, onRemoved) {
  const { name, title, status, problem, origin, bytes } = source;
  const isReady = status === 'ready';
  async function remove() {
    const body = h('p', null, t.documents.removal(name), origin === 'folder' && ` ${t.documents.staysOnDisk}`);
    if (!(await confirm({ title: t.documents.confirm, body, action: t.remove }))) return;
    await api.delete(path);
    await onRemoved();
  }
  return item(
    isReady ? button(title || name, () => view(path, source), { class: 'console-link' }) : [name, problem && h('div', { class: 'console-error' }, explain(problem))],
    [isReady && name, formatBytes(bytes), origin === 'folder' ? t.documents.fromFolder : t.documents.uploaded],
    h('span', { class: `badge ${TONES[status]}` }, t.documents[status]),
    iconButton('download', `${t.download}: ${name}`, () => download(`${path}/file`, name)),
    may('admin') && iconButton('trash', `${t.remove}: ${name}`, remove));
}

/** Shows a document as the assistant sees it: its tables, and then its passages. @param {string} path @param {StoredDocument} source */
function view(path, { name, title }) {
  const body = h('div', { class: 'console-passages' });
  dialog({ title: title || name, body, wide: true });
  return show();

  /** @returns {Promise<unknown>} */
  function show() {
    return load(body, async () => {
      /** @type {Api['DocumentWithPassages']} */
      const read = await api.get(path);
      const passages = read.passages.map(({ heading, clause, page, sheet, text, recognised }) => {
        const place = [heading, clause, sheet, page && t.documents.page(page), recognised && t.documents.recognised].filter(Boolean).join(' · ');
        return h('section', null, place && h('h3', null, place), h('p', { class: 'verbatim' }, text));
      });
      return [tablesView(read, (hiddenColumns) => api.patch(path, { hiddenColumns }).then(show)), passages];
    });
  }
}

/** @param {Finding[]} findings */
function findingsCard(findings) {
  if (!findings.length) return null;
  const errors = findings.filter((finding) => finding.severity === 'error');
  const advice = findings.filter((finding) => finding.severity !== 'error');
  /** @param {Finding} finding @param {string} tone @param {string} label */
  function describe(finding, tone, label) {
    const place = finding.line ? `${finding.file}:${finding.line}` : finding.file;
    return item(explain(finding), [h('code', null, place)], h('span', { class: `badge ${tone}` }, label));
  }
  return h('details', { class: 'card console-findings' },
    h('summary', null, icon('right'), h('strong', { class: 'spacer' }, t.findings.title),
      errors.length > 0 && h('span', { class: 'badge danger' }, t.findings.errors(errors.length)),
      advice.length > 0 && h('span', { class: 'badge warn' }, t.findings.tips(advice.length))),
    h('ul', { class: 'console-list' },
      errors.map((finding) => describe(finding, 'danger', t.findings.error)),
      advice.map((finding) => describe(finding, 'warn', t.findings.tip))));
}
