import { blockOf, replyText, shownVariant } from '../blocks/blocks.js';
import { attempt, button, copy, fill, h, icon, iconButton, toast } from '../dom.js';
import { explain } from '../errors/explain.js';
import { may } from '../role.js';
import { isSendKey } from './composer.js';
import { paperCard, papersOf } from './contract.js';
import { resultCard } from './result.js';
import { sourceList } from './sources.js';
import { t } from './strings.js';

/** @import {Message, Variant} from '../types.js' */
/** @import {Conversation} from './conversation.js' */
/** @import {Panel} from './panel.js' */

/** @param {string} text */
export const bubble = (text) => h('div', { class: 'bubble verbatim' }, text);

export const typing = () => h('div', { class: 'typing', role: 'img', 'aria-label': t.writing });

/** @param {Message} message @param {Conversation} conversation */
export function userMessage(message, conversation) {
  const element = h('article', { class: 'message user' });
  const editButton = iconButton('edit', t.edit, startEditing);
  const view = [bubble(message.text), h('div', { class: 'actions' }, iconButton('copy', t.copy, () => copy(message.text)), !conversation.asOperator && editButton)];

  function stopEditing() {
    conversation.unsentEdits.delete(message.id);
    fill(element, view);
    editButton.focus();
  }

  function startEditing() {
    const input = h('textarea', { 'aria-label': t.edit, rows: 2 }, conversation.unsentEdits.get(message.id) ?? message.text);
    const submit = attempt(() => input.value.trim() && conversation.edit(message, input.value.trim()));
    input.addEventListener('keydown', (event) => {
      if (isSendKey(event)) {
        event.preventDefault();
        submit();
      } else if (event.key === 'Escape') {
        event.stopPropagation();
        stopEditing();
      }
    });
    fill(element, h('div', { class: 'editor' }, input,
      h('div', { class: 'row' },
        h('small', { class: 'muted spacer' }, t.editHint),
        button(t.cancel, stopEditing, { class: 'button quiet small' }),
        button(t.send, submit, { class: 'button primary small' }))));
    input.focus();
    input.selectionStart = input.value.length;
  }

  fill(element, view);
  return element;
}

/** @param {Message} message @param {Conversation} conversation */
function pager(message, conversation) {
  const { variants } = message;
  const index = variants.indexOf(shownVariant(message));
  /** Not `disabled`, which would drop the keyboard's focus at either end. @param {'left' | 'right'} side @param {string} label @param {Variant} [target] */
  const step = (side, label, target) =>
    iconButton(side, label, () => target && conversation.select(message, target), { 'aria-disabled': !target });
  return h('span', { class: 'pager' },
    step('left', t.previous, variants[index - 1]), `${index + 1} / ${variants.length}`, step('right', t.next, variants[index + 1]));
}

/** @param {Message} message @param {Conversation} conversation @param {Panel} panel */
function actions(message, conversation, panel) {
  const { runId, vote, skill } = shownVariant(message);
  /** @param {'up' | 'down'} value @param {'thumbUp' | 'thumbDown'} name */
  const thumb = (value, name) =>
    iconButton(name, t[value], () => conversation.vote(message, vote === value ? null : value), { 'aria-pressed': vote === value });
  const isAssistants = skill !== 'operator';
  const isOwn = !conversation.asOperator;
  return h('div', { class: 'actions' },
    isOwn && message.variants.length > 1 && pager(message, conversation),
    message.text && iconButton('copy', t.copy, () => copy(message.text)),
    isOwn && isAssistants && runId && message.text && [thumb('up', 'thumbUp'), thumb('down', 'thumbDown')],
    isOwn && isAssistants && iconButton('refresh', t.regenerate, () => conversation.regenerate(message)),
    isOwn && iconButton('branch', t.fork, () => conversation.fork(message).then(() => toast(t.forked))),
    isAssistants && runId && may('operator') && button([icon('pipeline'), h('span', null, t.why)], () => panel.showPipeline(message.id), { class: 'button quiet small why', 'aria-label': t.why }));
}

/**
 * A failed attempt to regenerate leaves the older variant selected, so the newest one is looked at too.
 * @param {Message} message @param {Conversation} conversation
 */
function statusNotice(message, conversation) {
  const shown = shownVariant(message);
  const newest = message.variants[message.variants.length - 1];
  const { id, status } = newest.status === 'failed' && conversation.errors.has(newest.id) ? newest : shown;
  if (status === 'complete') return null;
  if (status === 'running') return typing();
  const error = status !== 'aborted' && conversation.errors.get(id);
  return h('div', { class: status === 'aborted' ? 'notice' : 'notice danger' },
    icon(status === 'aborted' ? 'info' : 'alert'),
    h('div', { class: 'spacer' }, t.statuses[status], ' ', error && explain(error)),
    !conversation.asOperator && button(t.retry, () => conversation.regenerate(message), { class: 'button small' }));
}

/** @param {Message} message @param {Conversation} conversation @param {Panel} panel */
export function assistantMessage(message, conversation, panel) {
  const variant = shownVariant(message);
  const sources = blockOf(variant, 'sources')?.sources;
  const consent = blockOf(variant, 'consent');
  return h('article', { class: 'message assistant' },
    variant.skill === 'operator' && h('span', { class: 'badge accent' }, t.operator),
    message.text && replyText(message, (text) => conversation.send(text)),
    resultCard(variant),
    papersOf(variant).map((shown) => paperCard(shown.paper, () => panel.showContract(shown))),
    sources && sourceList(sources, conversation.library),
    consent && h('p', { class: 'notice' }, icon('info'), consent.text),
    statusNotice(message, conversation),
    actions(message, conversation, panel));
}
