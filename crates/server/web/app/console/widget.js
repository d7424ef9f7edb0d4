// The tag that puts an assistant on a site, and what the assistant needs for it to work.

import { button, copy, h, icon } from '../dom.js';
import { assistantPage } from './parts.js';
import { t } from './strings.js';

/** @import {Assistant} from '../types.js' */
/** @import {Context} from './parts.js' */

const SETTINGS = 'public = true\norigins = ["https://example.com"]';

/** @param {Context} context */
export const widgetPage = (context) => assistantPage('widget', t.widget, context, instructions);

/** @param {Assistant} assistant */
function instructions({ id, public: isPublic, origins }) {
  const tag = `<script src="${location.origin}/widget.js" data-assistant="${id}" async></script>`;
  const access = isPublic && origins.length
    ? [h('h3', null, t.widget.open), h('p', { class: 'muted' }, t.widget.origins), h('div', { class: 'row' }, origins.map((origin) => h('code', { class: 'chip' }, origin)))]
    : [h('h3', null, isPublic ? t.widget.allow : t.widget.closed), h('p', { class: 'muted' }, t.widget.howToOpen(`${id}/assistant.toml`)), snippet(SETTINGS)];
  const isLoopback = ['localhost', '127.0.0.1', '[::1]'].includes(location.hostname);
  return h('ol', { class: 'card console-steps' },
    h('li', { class: 'stack' }, access),
    h('li', { class: 'stack' },
      h('h3', null, t.widget.paste),
      h('p', { class: 'muted' }, t.widget.where),
      snippet(tag),
      isLoopback && h('p', { class: 'notice' }, icon('info'), t.widget.loopback)));
}

/** @param {string} text */
const snippet = (text) =>
  h('div', { class: 'console-snippet' },
    h('pre', { class: 'console-code verbatim' }, text),
    button([icon('copy'), t.widget.copy], () => copy(text), { class: 'button small' }));
