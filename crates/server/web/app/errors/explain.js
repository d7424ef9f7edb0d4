// How the app shows a failure: in the user's language, with the server's own words folded beneath.

import { ApiError } from '../api.js';
import { h } from '../elements.js';
import { language, strings } from '../language.js';
import { generalRussian } from './codes.js';

/** @import {Problem} from '../types.js' */

const t = strings({
  ru: {
    details: 'Подробности',
    offline: 'Сервер не отвечает. Проверьте соединение и повторите.',
    tooLarge: 'Прокси перед сервером не пропустил такой объём. Разделите файл или попросите администратора поднять лимит.',
    unexpected: 'Сервер ответил ошибкой. Повторите чуть позже, а если не поможет, передайте подробности администратору.',
  },
  en: {
    details: 'Details',
    offline: 'The server is not responding. Check the connection and try again.',
    tooLarge: 'A proxy before the server refused that size. Split the file, or ask the administrator to raise the limit.',
    unexpected: 'The server answered with an error. Try again shortly, and if it repeats, give the details to the administrator.',
  },
});

/** @param {string} text @param {string} original */
export const withDetails = (text, original) =>
  h('div', { class: 'explained' }, text, h('details', null, h('summary', null, t.details), h('div', { class: 'verbatim', lang: 'en' }, original)));

/** In English the server's message is the best there is. @param {string} russian @param {string} original */
export const translated = (russian, original) => (language === 'ru' ? withDetails(russian, original) : original);

/**
 * Shows an error or a finding. A proxy's JSON may have no translations at all.
 * @param {{code: string, message: string, translations?: Problem['translations']}} problem
 */
export function explain({ code, message, translations }) {
  return translated(translations?.ru ?? generalRussian(code) ?? t.unexpected, message);
}

/** Whatever was thrown. @param {unknown} error */
export function explainThrown(error) {
  if (!(error instanceof ApiError)) return error instanceof Error ? error.message : String(error);
  const { status, code, message, body } = error;
  if (body.error) return explain({ code, message, translations: body.error.translations });
  if (!status) return t.offline;
  return withDetails(status === 413 ? t.tooLarge : t.unexpected, message);
}

/** A file that can't be read may still be stored, and then its upload succeeds with a problem. @param {Problem} problem */
export const fileError = (problem) => new ApiError(422, { error: problem });
