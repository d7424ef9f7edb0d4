import { blockOf } from '../blocks/blocks.js';
import { attempt, button, fill, h, icon, iconButton, messageOf, singleClick, toast } from '../dom.js';
import { plain } from '../markdown.js';
import { pickDocuments } from './picker.js';
import { t } from './strings.js';

/** @import {Conversation} from './conversation.js' */

/** A phone's keyboard has no Shift+Enter, so there Enter breaks the line. */
export const isTouch = matchMedia('(pointer: coarse)').matches;

/** @param {KeyboardEvent} event */
export const isSendKey = ({ key, shiftKey, isComposing }) => key === 'Enter' && !shiftKey && !isComposing && !isTouch;

/** @param {string} name @param {() => unknown} remove @param {boolean} [disabled] */
const cross = (name, remove, disabled) => iconButton('close', t.drop(name), singleClick(remove), { class: 'icon-button cross', disabled });

/** @param {Conversation} conversation */
function queryChips(conversation) {
  return blockOf(conversation.replies.at(-1), 'chips')?.chips.map(({ label, remove }) =>
    h('span', { class: 'chip accent' }, label, remove && cross(label, () => conversation.send(remove), conversation.busy)));
}

/** @param {Conversation} conversation */
function attachmentChips({ library }) {
  /** @param {string} name */
  const label = (name) => h('span', { class: 'truncate' }, name);
  return [
    library.attachments.map((entry) =>
      h('span', { class: entry.status === 'failed' ? 'chip danger' : 'chip', title: entry.problem && t.unreadable },
        icon(entry.status === 'failed' ? 'alert' : 'file'), label(entry.name), cross(entry.name, () => library.detach(entry)))),
    [...library.uploading].map(({ name }) => h('span', { class: 'chip' }, h('span', { class: 'spinner' }), label(name))),
  ];
}

/** @param {Conversation} conversation */
export function composer(conversation) {
  const { library, asOperator } = conversation;
  const hasTools = library.isSearched && !asOperator;
  const [placeholder, label] = asOperator ? [t.desk.reply, t.desk.reply] : [t.placeholder, t.message];
  const input = h('textarea', { rows: 1, placeholder, 'aria-label': label, oninput: updateButtons });
  const files = h('input', { type: 'file', multiple: true, hidden: true });
  const query = h('div', { class: 'row query', role: 'group', 'aria-label': t.query });
  const attachments = h('div', { class: 'row attachments' });
  const scope = button(null, () => pickDocuments(library), { class: 'button quiet small', title: t.chooseDocuments });
  const send = iconButton('send', t.send, submit, { class: 'icon-button primary' });
  const stop = iconButton('stop', t.stop, singleClick(() => conversation.stop()), { class: 'icon-button primary stop' });
  const deskStatus = h('span', { class: 'spacer' });
  const handBack = button(t.desk.handBack, () => conversation.handBack(), { class: 'button small' });
  const consent = h('div', { class: 'consent' }, plain(conversation.consent ?? ''));

  const element = h('div', { class: 'column dock' },
    asOperator && h('div', { class: 'notice accent desk' }, icon('user'), deskStatus, handBack),
    h('div', { class: hasTools ? 'composer with-tools' : 'composer' },
      query,
      attachments,
      input,
      hasTools && h('div', { class: 'tools' }, iconButton('attach', t.attach, () => files.click()), files, scope),
      send,
      stop),
    consent);

  async function submit() {
    const text = input.value.trim();
    if (!text || conversation.busy || library.uploading.size) return;
    input.value = '';
    input.focus();
    try {
      await (asOperator ? conversation.reply(text) : conversation.send(text));
    } catch (error) {
      input.value = [text, input.value].filter(Boolean).join('\n');
      updateButtons();
      throw error;
    }
  }

  /** @param {FileList | null | undefined} list */
  function attach(list) {
    for (const file of list ?? []) {
      library.attach(file).catch((error) => toast(h('div', { class: 'verbatim' }, h('strong', null, file.name), '\n', messageOf(error)), 'danger'));
    }
  }

  function updateButtons() {
    send.disabled = !input.value.trim() || library.uploading.size > 0 || conversation.busy;
    send.hidden = conversation.busy && !asOperator;
    stop.hidden = !send.hidden;
    // `field-sizing` would do this, but Firefox lacks it.
    input.style.height = 'auto';
    if (input.value) input.style.height = `${input.scrollHeight}px`;
  }

  function update() {
    fill(query, !asOperator && queryChips(conversation));
    fill(attachments, !asOperator && attachmentChips(conversation));
    consent.hidden = !conversation.consent;
    handBack.hidden = !conversation.chat?.operator;
    fill(deskStatus, handBack.hidden ? t.desk.free : t.desk.taken);
    fill(scope, icon('book'), library.selected.size ? t.someDocuments(library.selected.size) : t.allDocuments);
    scope.classList.toggle('narrowed', library.selected.size > 0);
    updateButtons();
  }

  input.addEventListener('keydown', (event) => {
    if (!isSendKey(event)) return;
    event.preventDefault();
    attempt(submit)();
  });
  files.addEventListener('change', () => {
    attach(files.files);
    files.value = '';
  });
  return { element, update, attach, focus: () => isTouch || input.focus() };
}
