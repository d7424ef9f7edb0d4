import { authorize } from '../api.js';

const KEY = 'sufler.token';

/** @param {string} text a token, or a whole sign-in link */
export function rememberToken(text) {
  const linked = /#token=([^&\s]*)/.exec(text)?.[1];
  // Through URLSearchParams for its lenient decoding, but a plus in a token is no space.
  const token = linked === undefined ? text.trim() : new URLSearchParams(`t=${linked.replaceAll('+', '%2B')}`).get('t');
  // Anything but ASCII would make `fetch` throw, which reads as a server that is down.
  localStorage.setItem(KEY, (token ?? '').replace(/[^ -~]/g, '?'));
}

/**
 * Takes the token from the link or from storage, and says whether there was one.
 * @param {() => void} onRefused
 */
export function resumeSession(onRefused) {
  if (location.hash.startsWith('#token=')) {
    rememberToken(location.hash);
    history.replaceState(null, '', location.pathname);
  }
  const token = localStorage.getItem(KEY);
  if (!token) return false;
  authorize(token, () => {
    localStorage.removeItem(KEY);
    onRefused();
  });
  return true;
}

export function signOut() {
  localStorage.removeItem(KEY);
  location.reload();
}
