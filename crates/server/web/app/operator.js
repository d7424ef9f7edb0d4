import { api } from './api.js';
import { shownVariant } from './blocks/blocks.js';

/** @import {Api} from './types.js' */

/**
 * Returns the function that replies in a chat as its operator.
 * That route takes no `requestId`, so before a text is sent again, the chat is searched for its first copy.
 * @param {string} path the chat's route @param {() => number} lastPosition of the messages on the page
 */
export function operatorVoice(path, lastPosition) {
  /** @type {{text: string, after: number} | null} */
  let unconfirmed = null;

  /** @param {{text: string, after: number}} sent */
  async function hasArrived({ text, after }) {
    /** @type {Api['MessageList']} */
    const { messages } = await api.get(`${path}/messages`);
    return messages.some((message) => message.position > after && message.text === text && shownVariant(message).skill === 'operator');
  }

  return async (/** @type {string} */ text) => {
    const earlier = unconfirmed?.text === text ? unconfirmed : null;
    unconfirmed = earlier ?? { text, after: lastPosition() };
    if (!earlier || !(await hasArrived(earlier))) await api.post(`${path}/operator`, { text });
    unconfirmed = null;
  };
}
