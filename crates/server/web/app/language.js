/** @typedef {'ru' | 'en'} Language */

export const KEY = 'sufler.language';

function chosen() {
  try {
    return localStorage.getItem(KEY);
  } catch {
    // A browser may deny storage to the widget's frame.
    return null;
  }
}

/**
 * Fixed for the life of the page, so that strings can be plain values.
 * @type {Language}
 */
export const language = (chosen() ?? navigator.language).startsWith('ru') ? 'ru' : 'en';
document.documentElement.lang = language;

/**
 * Picks the current language's table; `tsc` checks that English has every Russian key.
 * A value is a string, or a function where it has a parameter: `t.title`, `t.rows(5)`.
 * @template T
 * @param {{ru: T, en: NoInfer<T>}} tables
 * @returns {T}
 */
export const strings = (tables) => tables[language];
