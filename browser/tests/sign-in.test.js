import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAccessible, openApp, openPage, openTab, startServer, TOKEN } from './harness.js';
import { press } from './steps.js';

const server = await startServer();

test('the link signs in, leaves no token in the URL, and lasts until signing out', async (t) => {
  const page = await openApp(t, server);
  assert.ok(!page.url().includes(TOKEN));
  await page.reload();
  await press(page, 'Выйти');
  await page.getByText('sufler token').waitFor();
});

test('signing out in one tab signs out the other', async (t) => {
  const page = await openApp(t, server);
  const other = await openTab(page, `${server.url}/#/console/leads`);
  await other.getByText('Заявок пока нет').waitFor();
  await press(page, 'Выйти');
  await other.getByText('sufler token').waitFor();
});

test('signing in with a lesser key takes the rights of the other tab too', async (t) => {
  const page = await openApp(t, server, '#/console/leads', { expectedErrors: /403/ });
  await openTab(page, `${server.url}/#token=${server.key('chat')}`);
  await page.locator('.composer').waitFor();
  assert.equal(await page.getByRole('link', { name: 'Консоль' }).count(), 0);
});

test('the form refuses a wrong token and takes the right one, by keyboard alone', async (t) => {
  const page = await openPage(t, server.url, { expectedErrors: /401/ });
  await page.locator('#token:focus').waitFor();
  await page.keyboard.type('wrong\n');
  await page.getByText('Токен не подошёл').waitFor();
  await assertAccessible(page);
  await page.keyboard.type(`${TOKEN}\n`);
  await page.locator('.composer textarea:focus').waitFor();
});

test('the language and the theme are remembered', async (t) => {
  const page = await openApp(t, server);
  await press(page, 'Сменить тему');
  await page.getByTitle('Switch to English').click();
  await page.getByRole('link', { name: 'Console' }).waitFor();
  assert.equal(await page.locator('html[lang=en]').getAttribute('data-theme'), 'dark');
});
