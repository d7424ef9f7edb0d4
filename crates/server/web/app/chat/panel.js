import { shownVariant } from '../blocks/blocks.js';
import { fill, h, iconButton } from '../dom.js';
import { renderDrawer } from '../drawer/drawer.js';
import { contractView, draftOf } from './contract.js';
import { t } from './strings.js';

/** @import {Shown} from './contract.js' */
/** @import {Conversation} from './conversation.js' */

/** Below this width the panel covers the chat; chat.css has the same figure. */
const hasRoom = matchMedia('(width >= 1180px)');

/** What stands beside the thread: the contract, or the pipeline of a reply. */
export class Panel {
  /** @type {'contract' | 'pipeline' | null} */
  view = null;
  /** @type {string | undefined} the reply that the pipeline explains; the last one if unset */
  #messageId;
  /** @type {Element | null} */
  #opener = null;
  /** @type {Shown | undefined} the paper whose card was opened; it is shown until the next reply */
  #opened;
  #replyCount = 0;
  #drawn = '';
  #hasOfferedContract = false;
  #conversation;
  #title = h('h2', { class: 'spacer', id: 'panel-title' });
  #body = h('div', { class: 'panel-body', tabindex: 0 });

  element = h('aside', { class: 'panel', tabindex: -1, 'aria-labelledby': 'panel-title' },
    h('header', { class: 'bar' }, this.#title, iconButton('close', t.closePanel, () => this.close())),
    this.#body);

  /** @param {Conversation} conversation */
  constructor(conversation) {
    this.#conversation = conversation;
  }

  /** @param {Shown} [shown] the latest paper if it isn't given */
  showContract(shown) {
    this.#opened = shown;
    this.#open('contract');
  }

  /** @param {string} [messageId] */
  showPipeline(messageId) {
    this.#messageId = messageId;
    this.#open('pipeline');
  }

  /** @param {'contract' | 'pipeline'} view */
  #open(view) {
    this.#opener = document.activeElement;
    this.view = view;
    this.#conversation.emit('change');
    this.element.focus();
  }

  close() {
    if (!this.view) return;
    this.view = null;
    this.#conversation.emit('change');
    if (this.#opener instanceof HTMLElement) this.#opener.focus();
  }

  update() {
    const replyCount = this.#conversation.replies.length;
    if (replyCount !== this.#replyCount) this.#opened = undefined;
    this.#replyCount = replyCount;
    const draft = draftOf(this.#conversation, this.#opened);
    if (draft && !this.#hasOfferedContract) {
      this.#hasOfferedContract = true;
      if (hasRoom.matches) this.view ??= 'contract';
    }
    if (this.view === 'contract' && draft) {
      const key = JSON.stringify(draft);
      this.#draw(t.contract, key, () => fill(this.#body, contractView(draft, this.#conversation)));
    } else if (this.view !== 'pipeline' || !this.#drawPipeline()) {
      this.view = null;
      this.#drawn = '';
    }
    this.element.hidden = !this.view;
  }

  /** Says whether there was a run to show. */
  #drawPipeline() {
    const { chat, messages } = this.#conversation;
    const runs = messages.flatMap((message) => {
      const { runId, status, skill } = shownVariant(message);
      return runId && status !== 'running' && skill !== 'operator' ? [{ messageId: message.id, runId }] : [];
    });
    const chosen = runs.findIndex(({ messageId }) => messageId === this.#messageId);
    const index = chosen < 0 ? runs.length - 1 : chosen;
    if (!chat || index < 0) return false;
    this.#draw(t.pipeline, runs[index].runId, () => {
      const container = h('div');
      fill(this.#body, container);
      renderDrawer(container, { chatId: chat.id, runId: runs[index].runId, previousRunId: runs[index - 1]?.runId });
    });
    return true;
  }

  /** @param {string} title @param {string} key of what is shown @param {() => void} render */
  #draw(title, key, render) {
    if (key === this.#drawn) return;
    if (title !== this.#title.textContent) this.#body.scrollTop = 0;
    this.#drawn = key;
    this.#title.textContent = title;
    render();
  }
}
