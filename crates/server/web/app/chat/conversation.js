import { api, events, query, requestIdOf } from '../api.js';
import { shownVariant } from '../blocks/blocks.js';
import { language } from '../language.js';
import { operatorVoice } from '../operator.js';
import { may } from '../role.js';
import { Library } from './library.js';

/** @import {Api, Assistant, Chat, Message, Problem, Variant} from '../types.js' */

/**
 * A turn under way.
 * @typedef {object} Pending
 * @property {string} answer so far
 * @property {string} [question] the user's new message, if there is one
 * @property {Message} [regenerates]
 * @property {Message} [replaces] this message and all after it are about to leave the branch
 */

/**
 * One chat and all that can be done to it, with no DOM.
 * It emits `change`; `delta`, when only the pending answer grew; and `saved`, when the list of chats is stale.
 */
export class Conversation extends EventTarget {
  /** @type {(Chat & Partial<Api['ChatWithBranches']>) | null} null until the first message or attachment */
  chat = null;
  /** @type {Message[]} */
  messages = [];
  /** @type {Pending | null} */
  pending = null;
  /** @type {Map<string, Problem>} why a variant failed, by its id */
  errors = new Map();
  /** The connection broke during a turn, which goes on at the server. */
  disconnected = false;
  /** The chat is someone else's: what is typed goes as the operator's, and nothing is done in the user's name. */
  asOperator = false;
  /** @type {Map<string, string>} edits that failed to be sent, by their message's id */
  unsentEdits = new Map();
  library = new Library(this);

  /** @type {Promise<Chat> | null} */
  #creating = null;
  /** @type {Promise<unknown>} settles once the server knows of the pending turn */
  #started = Promise.resolve();
  /** @type {Map<string, string>} the `requestId` of each text that may have arrived */
  #unconfirmed = new Map();
  /** @type {ReturnType<typeof operatorVoice> | undefined} */
  #operatorVoice;
  #isReplying = false;
  #latestRefresh = 0;

  /** @param {Pick<Assistant, 'id' | 'name' | 'skills' | 'starters' | 'consent'>} assistant */
  constructor(assistant) {
    super();
    this.assistant = assistant;
  }

  /**
   * The API doesn't say whose a chat is. One from another channel is never the app's own; for the rest, the link tells.
   * @param {string} id @param {Assistant[]} assistants @param {boolean} asOperator
   */
  static async open(id, assistants, asOperator) {
    /** @type {Api['ChatWithBranches']} */
    const chat = await api.get(`chats/${id}`);
    const removed = { id: chat.assistant, name: chat.assistant, skills: [], starters: [], consent: null };
    const conversation = new Conversation(assistants.find((assistant) => assistant.id === chat.assistant) ?? removed);
    conversation.chat = chat;
    conversation.asOperator = may('operator') && (asOperator || chat.channel !== 'api');
    await Promise.all([conversation.refresh(), conversation.library.refresh()]);
    await conversation.#recallError();
    return conversation;
  }

  /** The shown variant of each reply, oldest first. */
  get replies() {
    return this.messages.filter(({ role }) => role === 'assistant').map(shownVariant);
  }

  /** A run may also have been started before a reload, or in another tab. */
  get busy() {
    const isRunning = this.messages.some(({ variants }) => variants.some(({ status }) => status === 'running'));
    return isRunning || this.disconnected || this.#isReplying || this.pending !== null;
  }

  /** The line that stands under the composer until the first message. */
  get consent() {
    return this.messages.length || this.asOperator ? undefined : this.assistant.consent?.[language];
  }

  get #path() {
    return `chats/${this.chat?.id}`;
  }

  get #onBranch() {
    return { branchId: this.chat?.activeBranchId };
  }

  /** @param {'change' | 'delta' | 'saved'} type */
  emit(type) {
    this.dispatchEvent(new Event(type));
  }

  /** Creates the chat when it is first needed, so that looking around leaves no empty ones. */
  async ensureChat() {
    if (this.chat) return this.chat;
    const body = { assistant: this.assistant.id, consentShown: this.consent ? language : undefined };
    this.#creating ??= /** @type {Promise<Chat>} */ (api.post('chats', body)).finally(() => (this.#creating = null));
    this.chat = await this.#creating;
    this.emit('change');
    this.emit('saved');
    return this.chat;
  }

  async refresh() {
    await this.#fetch();
    this.emit('change');
  }

  /** Fetches what no stream will bring: the other side's messages, or the end of a run that this page isn't reading. */
  async poll() {
    if (!this.pending && (this.busy || this.asOperator || this.chat?.operator)) await this.refresh().catch(() => {});
  }

  async #fetch() {
    const request = ++this.#latestRefresh;
    const [chat, { branchId, messages }] = /** @type {[Api['ChatWithBranches'], Api['MessageList']]} */ (
      await Promise.all([api.get(this.#path), api.get(`${this.#path}/messages`)]));
    if (request !== this.#latestRefresh) return;
    const earlier = branchId === this.chat?.activeBranchId ? this.messages.filter(({ position }) => position < messages[0]?.position) : [];
    this.disconnected = false;
    this.chat = chat;
    this.messages = [...earlier, ...messages];
  }

  /** A message doesn't say why its reply failed; the run does. Without it the failure still shows. */
  async #recallError() {
    const last = this.replies.at(-1);
    if (!last?.runId || !['failed', 'incomplete'].includes(last.status)) return;
    /** @type {Promise<Api['Turn']>} */
    const request = api.get(`runs/${last.runId}`);
    const turn = await request.catch(() => null);
    if (turn?.error) this.errors.set(last.id, turn.error);
  }

  async loadEarlier() {
    const [first] = this.messages;
    /** @type {Api['MessageList']} */
    const { messages } = await api.get(`${this.#path}/messages${query({ ...this.#onBranch, before: first.position })}`);
    if (this.messages[0] === first) this.messages.unshift(...messages);
    this.emit('change');
  }

  /** Says something as the user. @param {string} text */
  send(text) {
    const body = { text, requestId: requestIdOf(this.#unconfirmed, text), ...this.library.scope };
    return this.#run({ question: text, answer: '' }, () => `${this.#path}/messages`, body);
  }

  /** Says something as the operator. @param {string} text */
  async reply(text) {
    this.#operatorVoice ??= operatorVoice(this.#path, () => this.messages.at(-1)?.position ?? -1);
    this.#isReplying = true;
    this.emit('change');
    try {
      await this.#operatorVoice(text);
      // The reply is stored, so a failure here is not its own, and the next poll makes up for it.
      await this.#fetch().catch(() => {});
    } finally {
      this.#isReplying = false;
      this.emit('change');
    }
  }

  async handBack() {
    await api.delete(`${this.#path}/operator`);
    await this.refresh();
  }

  /** @param {Message} message @param {string} text */
  async edit(message, text) {
    const body = { text, requestId: requestIdOf(this.#unconfirmed, `${message.id}\n${text}`), ...this.library.scope };
    this.unsentEdits.set(message.id, text);
    await this.#run({ question: text, answer: '', replaces: message }, () => `messages/${message.id}/edit`, body);
    this.unsentEdits.delete(message.id);
  }

  /** @param {Message} message */
  regenerate(message) {
    return this.#run({ answer: '', regenerates: message }, () => `messages/${message.id}/regenerate`, {});
  }

  /**
   * Rejects only if the turn never started. After that the server has the message, and a failure shows on its reply.
   * @param {Pending} pending @param {() => string} path known once the chat exists @param {object} body
   */
  async #run(pending, path, body) {
    if (this.busy || this.asOperator) return;
    const { promise, resolve: markStarted } = Promise.withResolvers();
    let variantId = '';
    this.#started = promise;
    this.#latestRefresh++;
    this.pending = pending;
    this.emit('change');
    try {
      await this.ensureChat();
      for await (const { event, data } of events(path(), { ...body, ...this.#onBranch })) {
        variantId ||= data.variantId;
        this.#unconfirmed.clear();
        markStarted(null);
        if (event === 'delta') pending.answer += data.text;
        else if (event === 'reset') pending.answer = '';
        else if (data.error) this.errors.set(variantId, data.error);
        this.emit('delta');
      }
      await this.#fetch();
    } catch (error) {
      if (!variantId) throw error;
      this.disconnected = true;
    } finally {
      markStarted(null);
      this.pending = null;
      this.emit('change');
      this.emit('saved');
    }
  }

  async stop() {
    await this.#started;
    await api.post(`${this.#path}/abort`, {});
    if (!this.pending) await this.refresh();
  }

  /** @param {Message} message @param {Variant} variant */
  async select(message, variant) {
    await api.post(`messages/${message.id}/select`, { variantId: variant.id, ...this.#onBranch });
    this.#amend(message.id, (current) => ({ ...current, selectedVariantId: variant.id, text: variant.promptText }));
  }

  /** @param {Message} message @param {Api['Vote'] | null} vote */
  async vote(message, vote) {
    const { id, runId } = shownVariant(message);
    await api.put(`runs/${runId}/vote`, { vote });
    this.#amend(message.id, (current) => ({ ...current, variants: current.variants.map((variant) => (variant.id === id ? { ...variant, vote } : variant)) }));
  }

  /** @param {string} id @param {(message: Message) => Message} change */
  #amend(id, change) {
    this.messages = this.messages.map((message) => (message.id === id ? change(message) : message));
    this.emit('change');
  }

  /** @param {Message} message */
  async fork(message) {
    await api.post(`${this.#path}/branches`, { fromMessageId: message.id, ...this.#onBranch });
    await this.refresh();
  }

  /** @param {{title?: string, activeBranchId?: string}} changes */
  async update(changes) {
    await api.patch(this.#path, changes);
    await this.refresh();
    this.emit('saved');
  }

  async delete() {
    await api.delete(this.#path);
    this.emit('saved');
  }
}
