import { skillIcon } from '../chat/welcome.js';
import { button, h, icon, iconButton } from '../dom.js';
import { language, setLanguage } from '../i18n.js';
import { may } from '../role.js';
import { chatHistory } from './history.js';
import { signOut } from './session.js';
import { t } from './strings.js';
import { toggleTheme } from './theme.js';

/** @import {Assistant} from '../types.js' */

/** @param {Assistant[]} assistants @param {() => void} onClose on a phone, where it lies over the page */
export function sidebar(assistants, onClose) {
  const history = chatHistory(markCurrent);
  const other = language === 'ru' ? 'en' : 'ru';

  const element = h('nav', { class: 'sidebar', 'aria-label': t.navigation },
    h('header', null,
      h('a', { class: 'brand', href: '#/' }, h('img', { src: '/app/logo.svg', alt: '', width: 26, height: 26 }), t.product),
      iconButton('close', t.closeMenu, onClose, { class: 'icon-button narrow-only' })),
    h('div', { class: 'sidebar-body' },
      h('h2', { class: 'nav-title' }, t.assistants),
      assistants.map((assistant) =>
        h('a', { class: 'nav-link', href: `#/new/${encodeURIComponent(assistant.id)}`, title: assistant.name },
          icon(skillIcon(assistant)), h('span', { class: 'truncate' }, assistant.name))),
      history.element),
    h('footer', null,
      may('operator') ? h('a', { class: 'nav-link', href: '#/console' }, icon('settings'), t.console) : h('span', { class: 'spacer' }),
      button(other.toUpperCase(), () => setLanguage(other), { class: 'icon-button language', lang: other, title: t.otherLanguage }),
      iconButton('theme', t.theme, toggleTheme),
      iconButton('signOut', t.signOut, signOut)));

  element.addEventListener('click', ({ target }) => target instanceof Element && target.closest('a') && onClose());

  function markCurrent() {
    for (const link of element.querySelectorAll('a')) {
      const isCurrent = link.matches('.nav-link') && `${location.hash}/`.startsWith(`${link.hash}/`);
      link.ariaCurrent = isCurrent ? 'page' : null;
    }
  }

  return { element, markCurrent, refresh: history.refresh };
}
