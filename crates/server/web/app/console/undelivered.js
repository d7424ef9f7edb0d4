// Alerts about leads and handoffs that never reached the owner.

import { api, ApiError } from '../api.js';
import { button, errorState, fill, h, singleClick, toast } from '../dom.js';
import { heading, item, link, list, nameOf, time } from './parts.js';
import { t } from './strings.js';

/** @import {Api, Assistant} from '../types.js' */

/** It takes no room while there are none. It ignores the page's filter, so that none is overlooked. @param {Assistant[]} assistants */
export function undeliveredAlerts(assistants) {
  const element = h('section', { class: 'console-undelivered stack', tabindex: -1 });

  async function reload() {
    try {
      /** @type {Api['UndeliveredList']} */
      const { undelivered } = await api.get('undelivered');
      if (element.contains(document.activeElement)) element.focus({ preventScroll: true });
      fill(element, undelivered.length > 0 && [heading(t.undelivered), list(undelivered.map(row))]);
    } catch (error) {
      const isForbidden = error instanceof ApiError && error.status === 403;
      fill(element, !isForbidden && [heading(t.undelivered), errorState(error, reload)]);
    }
  }

  /** @param {Api['Undelivered']} alert */
  function row({ id, assistant, chatId, destination, text, error, failedAt }) {
    const path = `undelivered/${encodeURIComponent(id)}`;
    /** @param {string} label @param {string} kind @param {() => Promise<unknown>} action */
    const act = (label, kind, action) =>
      button(label, singleClick(() => action().finally(reload)), { class: `button small ${kind}` });
    return item(
      [h('p', { class: 'verbatim' }, text), h('p', { class: 'console-error', lang: 'en' }, error)],
      [t.undelivered.destinations[destination], nameOf(assistants, assistant), time(failedAt)],
      act(t.undelivered.retry, '', () => api.post(`${path}/retry`, {}).then(() => toast(t.undelivered.queued))),
      act(t.undelivered.dismiss, 'quiet', () => api.delete(path)),
      chatId && h('a', { class: 'button small', href: link('conversations', chatId) }, t.leads.conversation));
  }

  reload();
  return element;
}
