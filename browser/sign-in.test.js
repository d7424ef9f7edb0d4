import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAccessible, openApp, openPage, startServer, TOKEN } from './harness.js';
import { press } from './steps.js';

const server = await startServer();

test('the link signs in, leaves no token in the URL, and lasts until signing out', async (t) => {
  const page = await openApp(t, server);
  assert.ok(!page.url().includes(TOKEN));
  await page.reload();
  await press(page, 'Выйти');
  await page.getByText('sufler token').waitFor();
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
