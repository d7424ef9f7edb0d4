const KEY = 'sufler.theme';

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? 'system';
}

/** Switching back to the system's theme follows the system again. */
export function toggleTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  if ((localStorage.getItem(KEY) ?? system) === system) localStorage.setItem(KEY, system === 'dark' ? 'light' : 'dark');
  else localStorage.removeItem(KEY);
  applyTheme();
}
