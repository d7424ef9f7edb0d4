import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { test } from 'node:test';
import { assertAccessible, listen, openApp, startServer } from './harness.js';
import { press, settled, type } from './steps.js';

const provider = new EventEmitter();
const url = await listen((request, response) => {
  request.resume();
  if (!request.url.endsWith('/chat/completions') || !provider.emit('call', response)) response.writeHead(400).end('{}');
});
const server = await startServer({ env: { SUFLER_LLM_URL: `${url}/v1`, SUFLER_LLM_MODEL: 'mock' } });

/** Runs `action`, and hands over the model's side of the call that it causes. */
async function modelCalledBy(action) {
  const [[response]] = await Promise.all([once(provider, 'call'), action()]);
  response.setHeader('content-type', 'text/event-stream');
  const send = (choice) => response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
  return {
    write: (content) => send({ delta: { content } }),
    finish(content) {
      send({ delta: { content }, finish_reason: 'stop' });
      response.end('data: [DONE]\n\n');
    },
    refuse: () => response.writeHead(401, { 'content-type': 'application/json' }).end('{"error": {"message": "Bad key"}}'),
  };
}

test('a reply streams, stops with its text kept, and is tried again', async (t) => {
  const page = await openApp(t, server, '#/new/chat');
  const model = await modelCalledBy(() => type(page, 'Расскажи сказку'));
  model.write('Жили-были **дед** да баба. ');
  await page.locator('[aria-live][aria-busy=true] strong', { hasText: 'дед' }).waitFor();
  await assertAccessible(page);

  await press(page, 'Остановить');
  assert.match(await (await settled(page, 'Расскажи сказку')).textContent(), /Жили-были дед.*Ответ остановлен/s);

  (await modelCalledBy(() => press(page, 'Повторить'))).finish('Вот и сказке конец.');
  await page.getByText('2 / 2').waitFor();
  await page.getByText('Вот и сказке конец.').waitFor();
});

test('a refusal by the provider is shown, with a retry', async (t) => {
  const page = await openApp(t, server, '#/new/chat');
  (await modelCalledBy(() => type(page, 'Привет'))).refuse();
  await page.locator('.notice.danger', { hasText: /Не удалось получить ответ.*Проверьте ключ API/ }).waitFor();
  await page.reload();
  await page.locator('.notice.danger', { hasText: 'Проверьте ключ API' }).waitFor();
  await assertAccessible(page);
  (await modelCalledBy(() => press(page, 'Повторить'))).finish('Здравствуйте!');
  await page.getByText('Здравствуйте!').waitFor();
  await page.locator('.notice.danger').waitFor({ state: 'detached' });
});

test('a reply that outlives a reload still arrives', async (t) => {
  const page = await openApp(t, server, '#/new/chat');
  const model = await modelCalledBy(() => type(page, 'Подумай'));
  await page.reload();
  await page.getByRole('button', { name: 'Остановить' }).waitFor();
  model.finish('Придумал.');
  await page.getByText('Придумал.').waitFor();
});

test('a model’s Markdown is drawn, and all else in it is inert', async (t) => {
  const page = await openApp(t, server, '#/new/chat');
  (await modelCalledBy(() => type(page, 'Покажи разметку'))).finish([
    '# Заголовок <b>жирный</b>',
    '<script>alert(1)</script>',
    `![картинка](${url}/pixel.png) [скрипт](javascript:alert(1)) [почта](mailto:a@example.com) R&amp;D`,
    '3. три\n4. `<i>`',
    '| а | б |\n|---|--:|\n| 1 | 2 |',
  ].join('\n\n'));
  const prose = (await settled(page, 'Покажи разметку')).locator('.prose');
  assert.equal(await prose.getByRole('heading').textContent(), 'Заголовок <b>жирный</b>');
  assert.match(await prose.textContent(), /<script>alert\(1\)<\/script>.*скрипт.*R&D/s);
  assert.equal(await prose.locator('img, script, b, i').count(), 0);
  assert.deepEqual(await prose.locator('a').evaluateAll((links) => links.map(({ href }) => href)), [`${url}/pixel.png`, 'mailto:a@example.com']);
  assert.deepEqual(await prose.locator('ol[start="3"] li, td').allTextContents(), ['три', '<i>', '1', '2']);
  await assertAccessible(page);
});
