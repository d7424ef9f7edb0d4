import { api, upload } from '../api.js';
import { fileError } from '../errors/explain.js';

/** @import {Api, StoredDocument} from '../types.js' */
/** @import {Conversation} from './conversation.js' */

/** @typedef {StoredDocument & {url: string}} Entry `url` is its route */

/** @param {string} route @returns {Promise<Entry[]>} */
async function list(route) {
  /** @type {Api['DocumentList']} */
  const { documents } = await api.get(route);
  return documents.map((document) => ({ ...document, url: `${route}/${document.id}` }));
}

/** The documents that a chat can draw on: its own attachments, and its assistant's. */
export class Library {
  /** @type {Entry[]} */
  attachments = [];
  /** @type {Set<File>} */
  uploading = new Set();
  /** @type {Set<string>} the ids to search; none means all */
  selected = new Set();
  #conversation;

  /** @param {Conversation} conversation */
  constructor(conversation) {
    this.#conversation = conversation;
  }

  get isSearched() {
    return this.#conversation.assistant.skills.includes('consult');
  }

  /** The part of a message's body that narrows its search. */
  get scope() {
    return this.selected.size ? { selectedDocumentIds: [...this.selected] } : {};
  }

  async all() {
    return [...this.attachments, ...(await list(`assistants/${this.#conversation.assistant.id}/documents`))];
  }

  async refresh() {
    const { chat } = this.#conversation;
    if (chat && this.isSearched) this.attachments = await list(`chats/${chat.id}/documents`);
    this.#conversation.emit('change');
  }

  /** @param {Iterable<string>} ids */
  select(ids) {
    this.selected = new Set(ids);
    this.#conversation.emit('change');
  }

  /** @param {File} file */
  async attach(file) {
    this.uploading.add(file);
    this.#conversation.emit('change');
    try {
      const chat = await this.#conversation.ensureChat();
      /** @type {StoredDocument} */
      const document = await upload(`chats/${chat.id}/documents`, file);
      if (document.problem) throw fileError(document.problem);
      // Otherwise a narrowed search would pass over the very file that was brought for it.
      if (this.selected.size) this.selected.add(document.id);
    } finally {
      this.uploading.delete(file);
      this.#conversation.emit('change');
      await this.refresh();
    }
  }

  /** @param {Entry} attachment */
  async detach({ id, url }) {
    await api.delete(url);
    this.selected.delete(id);
    await this.refresh();
  }
}
