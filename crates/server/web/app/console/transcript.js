// One conversation, in which an operator can reply and then hand back to the assistant.

import { api, query } from '../api.js';
import { attempt, button, fill, h, icon } from '../dom.js';
import { markdown, plain } from '../markdown.js';
import { operatorVoice } from '../operator.js';
import { channelName, heading, link, nameOf, panel, time } from './parts.js';
import { t } from './strings.js';

/** @import {Api, Assistant, Chat, Message} from '../types.js' */

const POLL_MS = 3000;

/** @param {string} chatId @param {Assistant[]} assistants */
export function transcriptPage(chatId, assistants) {
  const path = `chats/${encodeURIComponent(chatId)}`;
  const { element } = panel(async () => {
    /** @type {Chat} */
    const chat = await api.get(path);
    const log = messageLog(path);
    const desk = operatorDesk(path, operatorVoice(path, log.lastPosition), refresh);
    async function refresh() {
      const [{ operator }] = /** @type {[Chat, void]} */ (await Promise.all([api.get(path), log.update()]));
      desk.show(operator);
    }
    await log.update();
    desk.show(chat.operator);
    pollWhileShown(log.element, refresh);
    const text = [nameOf(assistants, chat.assistant), channelName(chat.channel)].filter(Boolean).join(' · ');
    return [
      heading({ title: chat.title || t.conversations.untitled, text },
        h('a', { class: 'button small', href: `#/chat/${chat.id}/operator` }, icon('chat'), t.transcript.openChat)),
      h('div', { class: 'card console-transcript' }, log.element, desk.element),
    ];
  });
  return [h('a', { class: 'button small quiet console-back', href: link('conversations') }, icon('left'), t.transcript.back), element];
}

/** A poll that fails is simply tried again. @param {Element} element @param {() => Promise<void>} refresh */
function pollWhileShown(element, refresh) {
  setTimeout(async () => {
    if (!element.isConnected) return;
    if (!document.hidden) await refresh().catch(() => {});
    pollWhileShown(element, refresh);
  }, POLL_MS);
}

/** Only what has changed is redrawn, so that a poll disturbs neither a selection nor a screen reader. @param {string} path */
function messageLog(path) {
  /** @type {Map<number, {text: string, element: HTMLElement}>} */
  const shown = new Map();
  const bubbles = h('div', { class: 'console-bubbles' });
  const earlier = button(t.transcript.earlier, () => update(Math.min(...shown.keys())), { class: 'button small console-more' });

  /** @param {number} [before] a position; without it, the latest messages */
  async function update(before) {
    /** @type {Api['MessageList']} */
    const { messages } = await api.get(`${path}/messages${query({ before })}`);
    for (const message of before ? messages.toReversed() : messages) {
      const old = shown.get(message.position);
      if (old?.text === message.text) continue;
      const element = bubble(message);
      if (old) old.element.replaceWith(element);
      else if (before) bubbles.prepend(element);
      else bubbles.append(element);
      shown.set(message.position, { text: message.text, element });
    }
    earlier.hidden = !shown.size || shown.has(0);
  }
  const element = h('div', { class: 'console-messages', role: 'log', 'aria-label': t.transcript.messages, tabindex: 0 }, bubbles, earlier);
  return { element, update, lastPosition: () => Math.max(-1, ...shown.keys()) };
}

/** While an operator has the chat, the assistant's turns are empty, and take no room. @param {Message} message */
function bubble({ role, text, selectedVariantId, variants }) {
  const variant = variants.find(({ id }) => id === selectedVariantId);
  const author = role === 'user' ? 'user' : variant?.skill === 'operator' ? 'operator' : 'assistant';
  return h('article', { class: `console-bubble ${author}`, hidden: !text },
    h('div', { class: 'console-details' }, h('span', null, t.transcript.authors[author]), variant && h('span', null, time(variant.createdAt))),
    author === 'assistant' ? markdown(text) : author === 'operator' ? plain(text) : h('p', { class: 'verbatim' }, text));
}

/** @param {string} path @param {(text: string) => Promise<void>} say @param {() => Promise<void>} refresh */
function operatorDesk(path, say, refresh) {
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  };
  const input = h('textarea', { class: 'input', rows: 2, required: true, placeholder: t.transcript.reply, 'aria-label': t.transcript.reply, onkeydown });
  const status = h('p', { class: 'muted' });
  const handBack = button(t.transcript.handBack, async () => {
    await api.delete(`${path}/operator`);
    await refresh();
    input.focus();
  });
  const onsubmit = attempt(async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (input.readOnly || !input.value.trim()) return;
    input.readOnly = true;
    await say(input.value.trim()).finally(() => (input.readOnly = false));
    input.value = '';
    await refresh();
  });
  const element = h('form', { class: 'console-desk stack', onsubmit },
    input, h('div', { class: 'row' }, status, handBack, h('button', { class: 'button primary' }, t.transcript.send)));
  /** @param {boolean} isTaken */
  function show(isTaken) {
    handBack.hidden = !isTaken;
    fill(status, isTaken ? t.transcript.taken : t.transcript.free);
  }
  return { element, show };
}
