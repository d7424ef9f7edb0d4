import { button, h, singleClick } from '../elements.js';
import { markdown, plain } from '../markdown.js';

/** @import {Block, Blocks, Citation, Message, Variant} from '../types.js' */

/** @param {Message} message */
export const shownVariant = ({ variants, selectedVariantId }) => variants.find(({ id }) => id === selectedVariantId) ?? variants[0];

/**
 * @template {keyof Blocks} Type
 * @param {Pick<Variant, 'blocks'> | undefined} variant @param {Type} type
 */
export const blockOf = (variant, type) => /** @type {Blocks[Type] | undefined} */ (variant?.blocks?.find((block) => /** @type {Block} */ (block).type === type));

/** @param {Citation} source */
export const sourceLabel = ({ heading, path, clause, document }) =>
  [heading || path.at(-1) || document, clause].filter(Boolean).join(' · ');

/** @typedef {(text: string) => unknown} Send */

/** @param {Message} message @param {Send} send */
const buttons = (message, send) =>
  blockOf(shownVariant(message), 'choices')?.choices.map((text) => button(text, singleClick(() => send(text)), { class: 'chip choice' })) ?? [];

/** The text before and after the numbered list of its choices, if it has one. @param {Message} message */
function aroundChoices(message) {
  const list = blockOf(shownVariant(message), 'choices')?.choices.map((text, index) => `${index + 1}. ${text}`).join('\n');
  const parts = list ? `${message.text}\n\n`.split(`\n\n${list}\n\n`) : [];
  return parts.length === 2 ? parts : null;
}

/** Where the text lists its choices, the list's items are the buttons. @param {Message} message @param {Send} send */
export function replyText(message, send) {
  if (shownVariant(message).skill === 'operator') return plain(message.text);
  const [before, after] = aroundChoices(message) ?? [message.text];
  const prose = markdown(before);
  if (after !== undefined) {
    prose.append(h('ol', { class: 'offered' }, buttons(message, send).map((choice) => h('li', null, choice))), ...markdown(after).children);
  }
  return prose;
}

/** The choices that the text doesn't list. @param {Message} message @param {Send} send */
export const choices = (message, send) => (aroundChoices(message) ? [] : buttons(message, send));

/** Listed choices stay to be read; only those in `open` can be pressed. @param {Element} log @param {Element | null} [open] */
export function enableChoices(log, open) {
  for (const choice of log.querySelectorAll('.offered button')) choice.toggleAttribute('disabled', !open?.contains(choice));
}
