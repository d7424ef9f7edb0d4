// <script src="https://host/widget.js" data-assistant="clinic" async></script>
(() => {
  const script = document.currentScript;
  if (!(script instanceof HTMLScriptElement)) return;
  const { assistant } = script.dataset;
  if (!assistant) return console.error('Sufler: the widget’s <script> needs data-assistant.');

  const url = new URL(`/widget/${encodeURIComponent(assistant)}`, script.src);
  const key = `sufler.open.${assistant}`;
  const label = navigator.language.startsWith('ru') ? 'Чат с ассистентом' : 'Chat with the assistant';

  // Unlike a <style>, this passes the site's own content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host { all: initial !important; }
    button, iframe { position: fixed; z-index: 2147483647; right: 20px; border: 0; box-shadow: 0 0 0 1px #8883, 0 8px 32px #0003; }
    button { bottom: 20px; width: 56px; height: 56px; padding: 15px; border-radius: 50%; outline-offset: 3px; background: #2a5cb8; cursor: pointer; }
    svg { fill: none; stroke: #fff; stroke-width: 1.8; stroke-linecap: round; stroke-linejoin: round; }
    iframe { bottom: 88px; width: 400px; height: min(640px, 100dvh - 108px); border-radius: 16px; background: #fff; }
    @media (width < 480px), (height < 480px) { iframe { inset: 0; width: 100%; height: 100%; border-radius: 0; } }
  `);
  const host = document.createElement('sufler-widget');
  const root = host.attachShadow({ mode: 'open' });
  root.adoptedStyleSheets = [sheet];

  const bubble = root.appendChild(document.createElement('button'));
  const svg = bubble.appendChild(document.createElementNS('http://www.w3.org/2000/svg', 'svg'));
  const glyph = svg.appendChild(document.createElementNS('http://www.w3.org/2000/svg', 'path'));
  const frame = Object.assign(document.createElement('iframe'), { src: url.href, title: label });
  svg.setAttribute('viewBox', '0 0 24 24');
  bubble.ariaLabel = label;

  /** @param {boolean} isOpen */
  function show(isOpen) {
    if (isOpen && !frame.isConnected) root.append(frame);
    frame.hidden = !isOpen;
    bubble.ariaExpanded = String(isOpen);
    glyph.setAttribute('d', isOpen ? 'M6 9l6 6 6-6' : 'M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z');
  }

  /** @param {boolean} isOpen */
  function toggle(isOpen) {
    show(isOpen);
    (isOpen ? frame : bubble).focus();
    try {
      sessionStorage.setItem(key, isOpen ? 'yes' : '');
    } catch {
      // With no storage it starts closed on each page.
    }
  }

  function mount() {
    document.body.append(host);
    show(false);
    try {
      // On a phone it would cover the page that the visitor has just asked for.
      show(Boolean(sessionStorage.getItem(key)) && innerWidth >= 480);
    } catch {
      // As above.
    }
  }

  bubble.addEventListener('click', () => toggle(frame.hidden));
  bubble.addEventListener('keydown', (event) => event.key === 'Escape' && toggle(false));
  addEventListener('message', ({ source, data }) => source === frame.contentWindow && data === 'sufler:close' && toggle(false));
  if (document.body) mount();
  else addEventListener('DOMContentLoaded', mount);
})();
