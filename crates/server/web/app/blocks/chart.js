import { h } from '../elements.js';

/**
 * In an <img>, an SVG can neither run nor fetch anything.
 * @param {string} svg @param {string} alt
 */
export function chart(svg, alt) {
  // Its labels shrink with it, and would be lost on a phone.
  const legible = innerWidth < 520 ? svg.replace('font-size="12"', 'font-size="16"').replace('font-size="14"', 'font-size="20"') : svg;
  const image = h('img', { src: `data:image/svg+xml,${encodeURIComponent(legible)}`, alt });
  return h('div', { class: 'chart' }, image, readout(svg, image));
}

/**
 * Shows the value under the pointer. A picture gets no events, so its titles are read from a copy that is never drawn.
 * @param {string} svg @param {HTMLElement} image
 */
function readout(svg, image) {
  const label = h('div', { class: 'readout', hidden: true });
  const picture = new DOMParser().parseFromString(svg, 'image/svg+xml').documentElement;
  const [, , width, height] = (picture.getAttribute('viewBox') ?? '').split(' ').map(Number);
  const areas = [...picture.querySelectorAll('rect')].map((area) => ({
    left: Number(area.getAttribute('x')),
    width: Number(area.getAttribute('width')),
    text: area.textContent,
  }));

  /** @param {PointerEvent} event */
  function show(event) {
    // The picture keeps its proportions, and stands in the middle of its box.
    const scale = Math.min(image.clientWidth / width, image.clientHeight / height);
    const x = (event.offsetX - image.clientWidth / 2) / scale + width / 2;
    const area = areas.findLast(({ left }) => left <= x);
    label.textContent = area && x <= area.left + area.width + 1 ? area.text : '';
    label.hidden = !label.textContent;
    const room = image.clientWidth - label.offsetWidth;
    label.style.left = `${Math.max(0, Math.min(event.offsetX - label.offsetWidth / 2, room))}px`;
  }

  image.addEventListener('pointermove', show);
  image.addEventListener('pointerdown', show);
  image.addEventListener('pointerleave', (event) => (label.hidden ||= event.pointerType === 'mouse'));
  return label;
}
