import { button, h } from '../elements.js';

/** @import {Blocks, Message, Place, Variant} from '../types.js' */

/** @param {Message} message */
export const shownVariant = ({ variants, selectedVariantId }) => variants.find(({ id }) => id === selectedVariantId) ?? variants[0];

/**
 * @template {keyof Blocks} Type
 * @param {Variant | undefined} variant @param {Type} type
 */
export const blockOf = (variant, type) => /** @type {Blocks[Type] | undefined} */ (variant?.blocks?.find((block) => block.type === type));

/** @param {Place & {document: string}} source */
export const sourceLabel = ({ heading, path, clause, document }) =>
  [heading || path.at(-1) || document, clause].filter(Boolean).join(' · ');

/** @param {Variant | undefined} variant @param {(text: string) => unknown} send */
export const choices = (variant, send) =>
  blockOf(variant, 'choices')?.choices.map((text) => button(text, () => send(text), { class: 'chip choice' }));

/**
 * In an <img>, an SVG can neither run nor fetch anything.
 * @param {string} svg @param {string} alt
 */
export function chart(svg, alt) {
  // Its labels shrink with it, and would be lost on a phone.
  const legible = innerWidth < 520 ? svg.replace('font-size="12"', 'font-size="16"').replace('font-size="14"', 'font-size="20"') : svg;
  return h('div', { class: 'chart' }, h('img', { src: `data:image/svg+xml,${encodeURIComponent(legible)}`, alt }));
}
