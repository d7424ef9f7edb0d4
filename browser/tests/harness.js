import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { after } from 'node:test';
import axe from 'axe-core';
import { chromium } from 'playwright-core';

export const TOKEN = 'browser-tests-0123456789abcdef0123456789';

const cleanups = [];
after(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
});

/**
 * Starts SUFLER_BIN on a fresh data folder, until the file's tests end.
 * `assistants` maps paths to contents, `{'shop/assistant.toml': '…'}`; without it the demos are served.
 */
export async function startServer({ env = {}, assistants } = {}) {
  assert.ok(process.env.SUFLER_BIN, 'set SUFLER_BIN to the path of a built sufler');
  const folder = await mkdtemp(join(tmpdir(), 'sufler-browser-'));
  cleanups.push(() => rm(folder, { recursive: true, force: true }));
  const folders = ['--data', join(folder, 'data')];
  if (assistants) folders.push('--assistants', join(folder, 'assistants'));
  // Every visitor of a file's tests comes from one address, and they would share its allowance.
  await writeFile(join(folder, 'sufler.toml'), '[access]\nvisitor_per_minute = 6000\n');
  folders.push('--config', join(folder, 'sufler.toml'));
  for (const [name, content] of Object.entries(assistants ?? {})) {
    const path = join(folder, 'assistants', name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  }

  // The developer's own model and settings must not reach the server under test.
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('SUFLER_'));
  const variables = { ...Object.fromEntries(inherited), SUFLER_ADMIN_TOKEN: TOKEN, SUFLER_EMBEDDINGS: 'off', ...env };
  const child = spawn(process.env.SUFLER_BIN, ['serve', '--listen', '127.0.0.1:0', ...folders], { env: variables, stdio: ['ignore', 'pipe', 'pipe'] });
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  const closed = once(child, 'close');
  cleanups.push(() => (child.kill(), closed));
  const [line] = await Promise.race([
    once(createInterface(child.stdout), 'line'),
    closed.then(() => assert.fail(`the server exited:\n${log}`)),
  ]);
  const url = new URL(line.split(' ').at(-1)).origin;

  /** Calls the API as the owner: `api('POST', 'chats', {assistant})`. */
  async function api(method, path, body) {
    const response = await fetch(`${url}/api/${path}`, {
      method,
      headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${text}`);
    return text && JSON.parse(text);
  }

  /** Makes a chat that already holds these turns, and returns its id. */
  async function chat(assistant, ...texts) {
    const { id } = await api('POST', 'chats', { assistant });
    for (const text of texts) await api('POST', `chats/${id}/messages`, { text });
    return id;
  }

  /** Makes a visitor's chat that already holds these turns, and returns its id. */
  async function visit(assistant, ...texts) {
    const { id } = await api('POST', `public/${assistant}/chats`, {});
    for (const text of texts) await api('POST', `chats/${id}/messages`, { text });
    return id;
  }

  /** The texts that a chat holds as the user's. */
  const questions = async (id) => (await api('GET', `chats/${id}/messages`)).messages.filter(({ role }) => role === 'user').map(({ text }) => text);

  /** Makes an API key: `key('operator', '--assistant', 'clinic')`. */
  function key(role, ...flags) {
    const args = ['keys', 'create', `key-${randomBytes(4).toString('hex')}`, '--role', role, ...flags, ...folders];
    return execFileSync(process.env.SUFLER_BIN, args, { env: variables, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  return { url, assistants: join(folder, 'assistants'), api, chat, visit, questions, key };
}

/** Serves `handler` on a loopback port until the file's tests end, and returns its origin. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  cleanups.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return process.env.CHROMIUM ?? candidates.find(existsSync) ?? assert.fail('put chromium on PATH, or set CHROMIUM');
}

/**
 * The same address under another host name. Two ports are one site to a browser, and two names are two.
 * A name in `.localhost` is a secure context, as HTTPS is; one in `.test` is not, as plain HTTP is not.
 */
export const named = (url, host) => url.replace('127.0.0.1', host);

/** Playwright turns these off, and the partitioning of third-party storage with them. Visitors have that on, so this list replaces its own. */
const DISABLED_FEATURES = [
  'AimEnabled', 'AvoidCorsURLLoaderRestartOnRedirect', 'AvoidUnnecessaryBeforeUnloadCheckSync', 'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable', 'HttpsUpgrades', 'LensOverlay', 'MediaRouter', 'NetworkTimeServiceQuerying', 'OptimizationHints',
  'PaintHolding', 'PreconnectToSearch',
];

const FLAGS = [
  '--host-resolver-rules=MAP *.test 127.0.0.1, MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  `--disable-features=${DISABLED_FEATURES}`,
];

let browser;

/**
 * Opens `url` in a clean profile. Any console error fails test `t`, unless it matches `expectedErrors`.
 * The other options are Playwright's, for the context.
 */
export async function openPage(t, url, { expectedErrors, ...options } = {}) {
  if (!browser) {
    browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS });
    cleanups.push(() => browser.close());
  }
  const context = await browser.newContext({ locale: 'ru-RU', viewport: { width: 1440, height: 900 }, reducedMotion: 'reduce', ...options });
  const errors = [];
  context.on('console', (message) => message.type() === 'error' && errors.push(`${message.text()} ${message.location().url}`));
  context.on('weberror', (error) => errors.push(String(error.error().stack)));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors.filter((error) => !expectedErrors?.test(error)), [], 'console errors');
  });
  // A request that is made just as interception is turned on can slip past its route, so it is on from the start.
  await context.route(() => false, (route) => route.fallback());
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

/** Opens `url` in another tab of the same profile. */
export async function openTab(page, url = page.url()) {
  const tab = await page.context().newPage();
  await tab.goto(url);
  return tab;
}

/** Signs in through the link, and goes to a route such as `#/console`. */
export async function openApp(t, server, route = '', { token = TOKEN, ...options } = {}) {
  const page = await openPage(t, `${server.url}/#token=${token}`, options);
  await page.locator('.shell').waitFor();
  if (route) {
    const visit = (hash) => new Promise((resolve) => {
      addEventListener('hashchange', () => resolve(), { once: true });
      if (location.hash === hash) resolve();
      location.hash = hash;
    });
    await page.evaluate(visit, route);
  }
  return page;
}

/** Fails on axe's serious and critical findings in a page or a frame. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ iframes: false, preload: false }));
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  assert.deepEqual(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)), []);
}
