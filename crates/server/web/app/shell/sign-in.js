import { h } from '../dom.js';
import { rememberToken } from './session.js';
import { t } from './strings.js';

/** @param {() => void} onSubmit @param {boolean} wasRefused */
export function signInForm(onSubmit, wasRefused) {
  document.title = t.signInTitle;
  const input = h('input', { id: 'token', class: 'input', type: 'password', required: true, autocomplete: 'current-password' });

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    rememberToken(input.value);
    onSubmit();
  }

  return h('main', { class: 'gate' },
    h('form', { class: 'card sign-in', onsubmit },
      h('img', { src: '/app/logo.svg', alt: '', width: 40, height: 40 }),
      h('h1', null, t.signInTitle),
      h('p', { class: 'muted' }, t.signInHint, h('code', null, 'sufler token')),
      h('label', { class: 'field' }, t.token, input),
      wasRefused && h('p', { class: 'notice danger', role: 'alert' }, t.refused),
      h('button', { class: 'button primary' }, t.signIn)));
}
