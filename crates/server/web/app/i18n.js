// Strings and formats. The widget has a size budget, so it imports language.js alone.

import { KEY, language, strings } from './language.js';

/** @import {Language} from './language.js' */

export { language, strings };

/** @param {Language} next */
export function setLanguage(next) {
  localStorage.setItem(KEY, next);
  location.reload();
}

const rules = new Intl.PluralRules(language);

/**
 * `plural(5, 'строка', 'строки', 'строк')` is «5 строк»; `plural(5, 'row', 'rows')` is "5 rows".
 * @param {number} count @param {string} one @param {string} few @param {string} [many]
 */
export function plural(count, one, few, many = few) {
  const form = rules.select(count);
  return `${formatNumber(count)}\u00a0${form === 'one' ? one : form === 'many' ? many : few}`;
}

/** @param {number} value @param {number} [digits] at most this many after the point */
export const formatNumber = (value, digits = 2) => value.toLocaleString(language, { maximumFractionDigits: digits });

/** @param {string | number} time ISO text, or milliseconds */
export const formatTime = (time) => new Date(time).toLocaleString(language, { dateStyle: 'medium', timeStyle: 'short' });

/** @param {number} bytes */
export function formatBytes(bytes) {
  const units = strings({ ru: ['Б', 'КБ', 'МБ'], en: ['B', 'KB', 'MB'] });
  const power = bytes < 1024 ? 0 : bytes < 1024 ** 2 ? 1 : 2;
  return `${formatNumber(bytes / 1024 ** power, 1)}\u00a0${units[power]}`;
}
