import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAccessible, listen, openApp, startServer } from './harness.js';
import { press, say } from './steps.js';

// The app learns a role by being refused.
const expectedErrors = /status of 40[03].*(leads\?limit=1|metrics|examples)$/;

const provider = await listen((_, response) => response.writeHead(400).end('{}'));
const server = await startServer({ env: { SUFLER_LLM_URL: `${provider}/v1`, SUFLER_LLM_MODEL: 'mock' } });
await server.chat('clinic', 'Почём наведение марафета?');

const has = async (scope, name) => (await scope.getByRole('button', { name }).count()) > 0;

test('a chat key has no console, drawer or originals, and keeps its own files', async (t) => {
  const page = await openApp(t, server, '#/console/leads', { token: server.key('chat', '--assistant', 'clinic'), expectedErrors });
  const reply = await say(page, 'Сколько стоит чистка зубов?');
  assert.equal(await page.getByRole('link', { name: 'Консоль' }).count(), 0);
  assert.ok(!(await has(page, /Pipeline|Почему такой ответ/)));
  assert.ok(await has(page, 'Ответить заново'));
  await assertAccessible(page);
  await press(reply, 'Стоимость чистки');
  await page.locator('dialog .cited').waitFor();
  assert.ok(!(await has(page, 'Скачать файл')));
  await page.keyboard.press('Escape');

  const buffer = Buffer.from('# Памятка\n\n### Гардероб\nГардероб для зонтов стоит 730 рублей.\n');
  await page.locator('.composer input[type=file]').setInputFiles({ name: 'memo.md', mimeType: 'text/markdown', buffer });
  await page.getByRole('button', { name: 'Убрать: memo.md' }).waitFor();
  await press(await say(page, 'Сколько стоит гардероб для зонтов?'), 'Гардероб');
  await page.getByRole('button', { name: 'Скачать файл' }).waitFor();
});

/** Walks the console and the drawer, and names the restricted controls that are there. */
async function controls(page) {
  const found = {};
  async function visit(route, ready) {
    await page.goto(`${server.url}/#/${route}`);
    await page.locator(ready).first().waitFor();
  }
  await visit('console/documents/clinic', '.console-link');
  found.upload = await page.locator('.console-drop').isVisible();
  found.remove = await has(page, 'Удалить');
  await visit('console/unanswered/clinic', '.console-link:has-text("марафета")');
  found.teach = await has(page, 'Указать раздел');
  await visit('console/bars', '.console-table');
  found.bars = await page.locator('.console-drop').isVisible();
  await visit('console/model', 'strong:text("mock")');
  found.check = await has(page, 'Проверить связь');
  await visit(`chat/${await server.chat('clinic', 'Привет')}`, '.message');
  await press(page, 'Pipeline');
  await page.locator('[data-section=profile] > summary').click();
  found.profile = await page.getByLabel('Температура').waitFor({ timeout: 1500 }).then(() => true, () => false);
  return Object.keys(found).filter((name) => found[name]);
}

const ALL = ['upload', 'remove', 'teach', 'bars', 'check', 'profile'];

for (const [key, expected] of [
  [['operator'], []],
  [['admin', '--assistant', 'clinic'], ['upload', 'remove', 'teach', 'profile']],
  [['admin'], ALL],
]) {
  test(`a key of ${key.join(' ')} is offered what it may use`, async (t) => {
    assert.deepEqual(await controls(await openApp(t, server, '', { token: server.key(...key), expectedErrors })), expected);
    assert.deepEqual((await server.api('GET', 'assistants/clinic/examples')).examples, []);
  });
}

test('the owner loses nothing where a proxy hides the metrics', async (t) => {
  const page = await openApp(t, server, '', { expectedErrors });
  await page.route('**/metrics', (route) => route.fulfill({ status: 403, body: 'Forbidden' }));
  await page.reload();
  assert.deepEqual(await controls(page), ALL);
});
