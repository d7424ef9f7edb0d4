import { api, ApiError } from './api.js';
import { errorState, fill, h, loadingState, wordErrors } from './dom.js';
import { explainThrown } from './errors/explain.js';
import { learnRole } from './role.js';
import { resumeSession, watchSession } from './shell/session.js';
import { shell } from './shell/shell.js';
import { signInForm } from './shell/sign-in.js';
import { applyTheme } from './shell/theme.js';

/** @import {Api} from './types.js' */

let screen = new AbortController();

/** @param {(signal: AbortSignal) => Node} render the signal ends with the screen */
function show(render) {
  screen.abort();
  screen = new AbortController();
  fill(document.body, render(screen.signal));
  document.getElementById('token')?.focus();
}

async function start() {
  if (!resumeSession(() => show(() => signInForm(start, true)))) return show(() => signInForm(start, false));
  show(() => h('main', { class: 'gate' }, loadingState()));
  try {
    /** @type {Api['AssistantList']} */
    const catalog = await api.get('assistants');
    await learnRole(catalog.assistants);
    show((signal) => shell(catalog, signal));
  } catch (error) {
    const isRefused = error instanceof ApiError && error.status === 401;
    if (!isRefused) show(() => h('main', { class: 'gate' }, errorState(error, start)));
  }
}

// The link may be pasted into a tab that is already open.
addEventListener('hashchange', () => location.hash.startsWith('#token=') && start());
wordErrors(explainThrown);
applyTheme();
watchSession();
start();
