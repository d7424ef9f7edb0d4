import js from '@eslint/js';
import globals from 'globals';

const parsesHtml = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'srcdoc'];

export default [
  { ignores: ['**/vendor/', '**/node_modules/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: 'error',
      'max-lines': ['error', 300],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {
    files: ['crates/server/web/**'],
    rules: {
      'no-restricted-properties': ['error', ...parsesHtml.map((property) => ({ property, message: 'Build elements with h().' }))],
    },
  },
  { files: ['browser/**'], languageOptions: { globals: globals.node } },
];
