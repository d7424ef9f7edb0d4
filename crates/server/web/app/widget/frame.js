import { api, ApiError, events, requestIdOf } from '../request.js';
import { blockOf, choices, enableChoices, replyText, shownVariant, sourceLabel } from '../blocks/blocks.js';
import { attempt, button, fill, h, icon, iconButton, load, singleClick, wordErrors } from '../elements.js';
import { language, strings } from '../language.js';
import { markdown, plain } from '../markdown.js';
import { tellVisitor } from './failures.js';
import { assistant, begin, chatRoute, fetchMessages, remember } from './visit.js';

/** @import {Api, Message} from '../types.js' */

const t = strings({
  ru: { hello: 'Здравствуйте! Чем помочь?', message: 'Сообщение', send: 'Отправить', stop: 'Остановить', close: 'Закрыть', operator: 'Оператор', chart: 'График', anew: 'Начать новый чат', failed: 'Не получилось ответить. Напишите ещё раз.' },
  en: { hello: 'Hello! How can I help?', message: 'Message', send: 'Send', stop: 'Stop', close: 'Close', operator: 'Operator', chart: 'Chart', anew: 'Start a new chat', failed: 'That didn’t work. Please write again.' },
});
const POLL_MS = 4000;

const close = () => parent.postMessage('sufler:close', '*');
const title = h('h1', { class: 'truncate spacer' });
const log = h('div', { role: 'log' });
const tail = h('div');
const main = h('main', { tabindex: 0 });
const consent = h('div', { class: 'consent', hidden: true });
const full = h('div');
const input = h('input', { class: 'input', placeholder: t.message, 'aria-label': t.message, autocomplete: 'off', maxlength: 32000 });
const sendButton = h('button', { class: 'icon-button primary', 'aria-label': t.send }, icon('send'));
const stopButton = iconButton('stop', t.stop, singleClick(stop), { hidden: true });

/** @type {string[]} */
let starters = [];
let consentText = '';
/** @type {Map<string, HTMLElement>} */
let shown = new Map();
let isBusy = false;
/** @type {Map<string, string>} */
const unconfirmed = new Map();
/** Settles when the server has the message, to true, or when sending has failed. */
let started = Promise.resolve(false);

/** @param {string} text */
const bubble = (text) => h('p', { class: 'bubble verbatim' }, text);

/** Few visitors ever get a table or a chart, so its code comes when one does. @param {() => Promise<HTMLElement>} make */
function lateCard(make) {
  const card = h('div', { class: 'card' });
  load(card, make);
  return card;
}

/** @param {Message} message */
function reply(message) {
  const variant = shownVariant(message);
  const [svg, table, notice] = [blockOf(variant, 'chart')?.svg, blockOf(variant, 'table'), blockOf(variant, 'consent')];
  /** @param {string} type */
  const save = async (type) => (await import('../api.js')).download(`runs/${variant.runId}/document?block=${type}`, `${type}.docx`);
  return h('article', { class: 'stack' },
    variant.skill === 'operator' && h('p', null, h('span', { class: 'badge accent' }, t.operator)),
    message.text ? replyText(message, send) : h('p', { class: 'notice danger' }, t.failed),
    svg && lateCard(async () => (await import('../blocks/chart.js')).chart(svg, t.chart)),
    table && lateCard(async () => (await import('../blocks/table.js')).sortableTable(table)),
    [blockOf(variant, 'document'), blockOf(variant, 'paper')].map((paper) => paper && button([icon('download'), paper.title], () => save(paper.type))),
    blockOf(variant, 'sources')?.sources.map((source) => h('p', { class: 'source' }, icon('book'), sourceLabel(source))),
    notice && h('p', { class: 'notice' }, notice.text));
}

/** Adds only what is new, so that a poll disturbs neither the reader nor a screen reader. @param {Message[]} all */
function draw(all) {
  const messages = all.filter((message) => message.text || ['failed', 'interrupted'].includes(shownVariant(message).status));
  const before = shown;
  shown = new Map(messages.map((message) => {
    const key = message.selectedVariantId;
    return [key, before.get(key) ?? log.appendChild(message.role === 'user' ? bubble(message.text) : reply(message))];
  }));
  if (log.children.length > shown.size) fill(log, [...shown.values()]);
  const last = all.at(-1);
  consent.hidden = !consentText || Boolean(last);
  if (!last) fill(full);
  enableChoices(log, last && shown.get(last.selectedVariantId));
  if ([...before.keys()].join() === [...shown.keys()].join() && tail.querySelector('.row')) return;
  const offers = last ? choices(last, send) : starters.map((text) => button(text, singleClick(() => send(text)), { class: 'chip choice' }));
  fill(tail, h('div', { class: 'row' }, offers));
  scroll();
}

/** As far as the last question, so that a long answer is read from its start. */
function scroll() {
  const question = [...main.querySelectorAll('p')].findLast((p) => p.matches('.bubble'));
  main.scrollTop = (question?.offsetTop ?? 0) - 16;
}

/** @param {boolean} value */
function setBusy(value) {
  isBusy = sendButton.hidden = value;
  stopButton.hidden = !value;
}

function startAnew() {
  remember(null);
  draw([]);
  input.focus();
}

async function stop() {
  if (await started) await api.post(`${chatRoute()}/abort`, {});
}

/** @param {string} text */
async function send(text) {
  if (!text || isBusy) return;
  const streamed = h('div', null, h('div', { class: 'typing' }));
  let answer = '';
  let hasArrived = false;
  /** @type {((value: boolean) => void) | undefined} */
  let settle;
  started = new Promise((resolve) => (settle = resolve));
  setBusy(true);
  enableChoices(log);
  fill(tail, bubble(text), streamed);
  scroll();
  input.focus();
  try {
    await begin(consent.hidden ? {} : { consentShown: language });
    for await (const { event, data } of events(`${chatRoute()}/messages`, { text, requestId: requestIdOf(unconfirmed, text) })) {
      hasArrived = true;
      settle?.(true);
      unconfirmed.clear();
      if (event === 'error') throw new ApiError(500, data);
      answer = event === 'reset' ? '' : answer + (data.text ?? '');
      if (answer) fill(streamed, markdown(answer));
      scroll();
    }
  } catch (error) {
    if (!(error instanceof ApiError && error.code === 'chat_full')) throw error;
    fill(full, h('p', { class: 'notice row', role: 'alert' }, tellVisitor(error), button(t.anew, startAnew)));
  } finally {
    if (!hasArrived) {
      settle?.(false);
      input.value = `${text} ${input.value}`.trim();
      fill(tail);
    }
    draw(await fetchMessages().finally(() => setBusy(false)));
  }
}

/** @param {SubmitEvent} event */
function submit(event) {
  event.preventDefault();
  if (isBusy || !log.isConnected) return;
  const text = input.value.trim();
  input.value = '';
  return send(text);
}

async function poll() {
  if (isBusy || document.hidden) return;
  const before = shown;
  const messages = await fetchMessages().catch(() => null);
  // A turn that began or ended meanwhile knows better.
  if (messages && !isBusy && shown === before) draw(messages);
}

wordErrors(tellVisitor);
fill(document.body,
  h('header', null, title, iconButton('close', t.close, close)),
  main,
  full,
  h('form', { onsubmit: attempt(submit) }, input, sendButton, stopButton),
  consent);
addEventListener('keydown', ({ key }) => key === 'Escape' && close());
addEventListener('focus', () => setTimeout(() => document.activeElement === document.body && input.focus()));
if (document.hasFocus()) input.focus();

await load(main, async () => {
  const [about, messages] = /** @type {[Api['PublicAssistant'], Message[]]} */ (await Promise.all([api.get(`public/${assistant}`), fetchMessages()]));
  document.title = title.textContent = about.name;
  starters = about.starters;
  consentText = about.consent?.[language] ?? '';
  fill(consent, plain(consentText));
  draw(messages);
  setInterval(poll, POLL_MS);
  return [h('p', null, t.hello), log, tail];
});
scroll();
