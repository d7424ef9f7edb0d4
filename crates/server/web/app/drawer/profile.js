// The profile that the run had, and a form that overrides it for this chat.

import { api } from '../api.js';
import { button, fill, h, load, messageOf } from '../dom.js';
import { may } from '../role.js';
import { facts, named, section, tags } from './parts.js';
import { t } from './strings.js';

/**
 * @import {Api, Chat} from '../types.js'
 * @typedef {Api['Profile']} Profile a chat's own level, in which null inherits
 */

const LEVELS = ['global', 'entity', 'chat'];

/** @param {string} chatId @param {Api['ProfileSummary']} resolved */
export function profileSection(chatId, { id, source, revision, parameters }) {
  const levels = LEVELS.map((level) => h('li', { 'aria-current': level === source }, named(t.sources, level)));
  const editor = h('div');
  const element = section('profile', named(t.sources, source),
    facts([
      [t.profile.source, h('ol', { class: 'trace-levels' }, levels)],
      [t.profile.id, h('code', null, id)],
      [t.profile.revision, h('code', null, revision)],
      [t.profile.parameters, tags(Object.entries(parameters).map(([name, value]) => `${name} ${value}`))],
    ]),
    editor);
  const show = () => load(editor, async () => {
    /** @type {Chat} */
    const { profile } = await api.get(`chats/${chatId}`);
    return form(`chats/${chatId}/profile`, profile);
  });
  if (may('admin')) element.addEventListener('toggle', show, { once: true });
  return element;
}

/** @param {string} path @param {Profile | null} own */
function form(path, own) {
  const { controls, read } = fields(own ?? {});
  const outcome = h('div', { role: 'status' });
  const reset = button(t.profile.reset, () => send(api.delete(path), t.profile.cleared), { class: 'button small quiet', disabled: !own });

  /** @param {Promise<Chat>} request @param {string} confirmation */
  async function send(request, confirmation) {
    try {
      const { profile } = await request;
      reset.disabled = !profile;
      if (!profile) controls.forEach(([, control]) => (control.value = ''));
      fill(outcome, h('p', { class: 'notice ok' }, confirmation));
    } catch (error) {
      fill(outcome, h('div', { class: 'notice danger' }, messageOf(error)));
    }
  }

  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    send(api.put(path, read(reset.disabled ? {} : own ?? {})), t.profile.saved);
  };
  return h('form', { class: 'trace-form', onsubmit },
    h('div', null, h('h4', null, t.profile.own), h('small', null, t.profile.hint)),
    controls.map(([label, control]) => h('label', { class: 'field' }, label, control)),
    h('div', { class: 'row' }, h('button', { class: 'button small primary' }, t.profile.apply), reset),
    outcome);
}

/** The controls, and a way to lay them over a profile, whose other settings stay. @param {Partial<Profile>} own */
function fields(own) {
  const model = h('input', { class: 'input', value: own.model });
  const temperature = h('input', { class: 'input', type: 'number', min: 0, max: 2, step: 'any', value: own.parameters?.temperature });
  const context = h('input', { class: 'input', type: 'number', min: 256, value: own.limits?.context });
  const history = h('input', { class: 'input', type: 'number', min: 0, max: 1000, value: own.limits?.history });
  const transform = h('select', { class: 'input' },
    Object.entries(t.profile.transforms).map(([value, label]) => h('option', { value, selected: value === own.transform?.kind }, label)));
  const policies = h('textarea', { class: 'input', rows: 2 }, own.policies?.join('\n'));
  const template = h('textarea', { class: 'input', rows: 2, spellcheck: 'false' }, own.template);
  const number = (/** @type {HTMLInputElement} */ input) => (input.value ? input.valueAsNumber : null);
  return {
    controls: Object.entries({ model, temperature, context, history, transform, policies, template })
      .map(([name, control]) => /** @type {const} */ ([named(t.profile.labels, name), control])),
    /** @param {Partial<Profile>} base */
    read: (base) => ({
      ...base,
      model: model.value.trim() || null,
      template: template.value.trim() || null,
      policies: policies.value.split('\n').map((policy) => policy.trim()).filter(Boolean),
      parameters: { ...base.parameters, temperature: number(temperature) },
      limits: { ...base.limits, context: number(context), history: number(history) },
      transform: { ...base.transform, kind: transform.value || null },
    }),
  };
}
