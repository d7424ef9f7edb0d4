import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertAccessible, openApp, openPage, startServer } from './harness.js';
import { press, type } from './steps.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const expectedErrors = /status of [45]\d\d|ERR_FAILED/;

const server = await startServer({
  assistants: {
    'shop/assistant.toml': 'skills = ["consult"]\npublic = true\n',
    'shop/knowledge/parking.md': '# Парковка\n\n### Стоимость\n\nСто рублей в час.\n\n### Прочее\n\nЕё чистят по утрам.\n',
    'shop/knowledge/broken.pdf': '%PDF-1.7 broken',
  },
});

const file = (name, content) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
const refuseOnce = (page, pattern, status, error) => page.route(pattern, (route) => route.fulfill({ status, json: { error } }), { times: 1 });
const problem = (code, message, ru) => ({ code, reason: code, params: {}, message, translations: { ru } });
const forStaff = (code) => problem(code, 'For staff only', 'Только для сотрудников');

/** What is on the screen, without what is folded away. */
async function seen(locator) {
  await locator.waitFor();
  return locator.innerText();
}

/** Opens the details that are folded under a Russian sentence, and returns their English. */
async function unfold(locator) {
  await locator.getByText('Подробности', { exact: true }).click();
  return seen(locator.locator('[lang=en]'));
}

test('an error is in the server’s Russian, its English unfolds, and both are text', async (t) => {
  const page = await openApp(t, server, '#/new/shop', { expectedErrors });
  const toast = page.locator('.toast');
  await refuseOnce(page, '**/api/chats', 409, problem('branch_busy', `Busy ${MARKUP}`, `Занято ${MARKUP}`));
  await type(page, 'Привет');
  assert.deepEqual((await seen(toast)).trim().split(/\n+/), [`Занято ${MARKUP}`, 'Подробности']);
  assert.equal(await unfold(toast), `Busy ${MARKUP}`);
  await assertAccessible(page);
});

test('a refusal names its exact cause in either language', async (t) => {
  for (const [locale, text] of [['ru-RU', /^Чат не найден[^a-z]*$/], ['en-US', /^There is no chat `[^`]+`[^а-я]*$/]]) {
    const id = await server.chat('shop');
    const page = await openApp(t, server, `#/chat/${id}`, { locale, expectedErrors });
    await page.locator('.composer textarea').fill('Привет');
    await server.api('DELETE', `chats/${id}`);
    await page.keyboard.press('Enter');
    assert.match(await seen(page.locator('.toast')), text);
  }
});

test('a run’s error from an older database gets a general sentence, over its English', async (t) => {
  const id = await server.chat('shop', 'Сколько стоит парковка?');
  const page = await openApp(t, server);
  const error = { code: 'provider_timeout', reason: '', params: {}, message: 'The model was silent for 60 s.', translations: {} };
  await page.route('**/pipeline-debug', async (route) => {
    const report = await (await route.fetch()).json();
    await route.fulfill({ json: { ...report, run: { ...report.run, status: 'failed', error } } });
  });
  await page.goto(`${server.url}/#/chat/${id}`);
  await page.locator('.message .why').click();
  const notice = page.locator('.trace-summary .notice');
  assert.match(await seen(notice), /^Модель не ответила вовремя/);
  assert.equal(await unfold(notice), error.message);
});

test('the app words a proxy’s refusal and a lost connection itself', async (t) => {
  const page = await openApp(t, server, '#/new/shop', { expectedErrors });
  const toast = page.locator('.toast');
  for (const [answer, text] of [
    [(route) => route.fulfill({ status: 502, body: 'Bad Gateway' }), /^Сервер ответил ошибкой/],
    [(route) => route.fulfill({ status: 502, json: { error: 'Bad Gateway' } }), /^Сервер ответил ошибкой/],
    [(route) => route.fulfill({ status: 413, body: 'Too Large' }), /^Прокси перед сервером/],
    [(route) => route.abort(), /^Сервер не отвечает/],
  ]) {
    await page.route('**/api/chats', answer, { times: 1 });
    await type(page, 'Привет');
    assert.match(await seen(toast), text);
    await press(toast, 'Скрыть');
  }
});

test('in English the server’s message stands alone', async (t) => {
  const page = await openApp(t, server, '#/console/documents/shop', { locale: 'en-US' });
  assert.match(await seen(page.locator('.console-error')), /^broken.pdf is damaged/);
});

test('refused files and findings are in Russian', async (t) => {
  const page = await openApp(t, server, '#/console/documents/shop', { expectedErrors });
  assert.match(await seen(page.locator('.console-error')), /^broken.pdf: Файл повреждён[^a-z]*$/);
  assert.match(await unfold(page.locator('.console-error')), /^broken.pdf is damaged/);
  await page.locator('.console-findings > summary').click();
  const findings = await seen(page.locator('.console-findings'));
  assert.match(findings, /Файл повреждён.*В теме «Парковка» нет раздела «Коротко».*По заголовку «Прочее»/s);

  await page.locator('.console-drop input').setInputFiles([file('empty.txt', ''), file('photo.gif', 'GIF89a')]);
  assert.match(await seen(page.locator('.console-log .danger', { hasText: 'photo.gif' })), /Это запись или изображение/);
  assert.match(await seen(page.locator('.console-log .danger', { hasText: 'empty.txt' })), /Файл пустой/);
  await assertAccessible(page);
});

test('a refused attachment is named', async (t) => {
  const page = await openApp(t, server, '#/new/shop', { expectedErrors });
  await page.locator('.composer input[type=file]').setInputFiles(file(`${MARKUP}.gif`, 'GIF89a'));
  const told = await seen(page.locator('.toast'));
  assert.ok(told.includes(`${MARKUP}.gif: Это запись или изображение`), told);
});

test('ambiguous bars name the field that settles them', async (t) => {
  const page = await openApp(t, server, '#/console/bars', { expectedErrors });
  const bars = file('acme.csv', 'Date,Open,High,Low,Close,Volume\n01/02/24,10,12,9,11,100\n');
  const upload = () => page.locator('.console-drop input').setInputFiles(bars);
  await page.getByLabel('Тикер').fill('ACME');
  await upload();
  assert.match(await seen(page.locator('.console-log .danger')), /Выберите «Порядок в дате»/);
  await page.getByLabel('Порядок в дате').selectOption('dmy');
  await page.getByLabel('Минут в баре').fill('1440');
  await upload();
  await press(page.getByRole('dialog'), 'Загрузить');
  assert.match(await seen(page.locator('.console-log .ok')), /Котировки загружены/);
  await page.getByRole('row', { name: /ACME.*1 февр/ }).waitFor();
});

test('a visitor is never given the server’s words', async (t) => {
  const page = await openPage(t, `${server.url}/widget/shop`, { expectedErrors });
  await page.getByText('Чем помочь?').waitFor();
  for (const [status, code, text] of [[429, 'rate_limited', 'Слишком много сообщений'], [500, 'storage', 'У нас произошёл сбой']]) {
    await refuseOnce(page, '**/api/public/shop/chats', status, forStaff(code));
    await type(page, 'Привет');
    await page.getByText(text).waitFor();
    assert.doesNotMatch(await page.content(), /For staff|для сотрудников/);
  }
  await page.route('**/api/**', (route) => route.abort());
  await type(page, 'Привет');
  await page.getByText('Нет связи').waitFor();
});

test('a visitor is told why a turn that had begun has failed', async (t) => {
  const page = await openPage(t, `${server.url}/widget/shop`, { locale: 'en-US' });
  await page.getByText('How can I help?').waitFor();
  for (const [code, text] of [['turn_timeout', 'took too long'], ['unavailable', 'assistant is unavailable']]) {
    const body = `event: start\ndata: {}\n\nevent: error\ndata: ${JSON.stringify({ error: forStaff(code) })}\n\n`;
    await page.route('**/messages', (route) => (route.request().method() === 'POST' ? route.fulfill({ contentType: 'text/event-stream', body }) : route.fallback()));
    await page.getByRole('textbox').fill('Hello');
    await page.keyboard.press('Enter');
    await page.getByText(text).waitFor();
  }
});

test('a visitor whose chat is full is offered a new one, and keeps the message', async (t) => {
  const page = await openPage(t, `${server.url}/widget/shop`, { expectedErrors });
  await page.getByText('Чем помочь?').waitFor();
  await type(page, 'Сколько стоит парковка?');
  await page.locator('article').waitFor();
  await refuseOnce(page, (url) => url.pathname.endsWith('/messages'), 409, forStaff('chat_full'));
  await type(page, 'Когда её чистят?');
  await page.getByText('слишком длинным').waitFor();
  await assertAccessible(page);
  await press(page, 'Начать новый чат');
  await page.getByText('слишком длинным').waitFor({ state: 'detached' });
  await press(page, 'Отправить');
  await page.getByRole('log').getByText('Когда её чистят?').waitFor();
  const { chats: [newer, older] } = await server.api('GET', 'chats?channel=widget');
  assert.deepEqual([await server.questions(older.id), await server.questions(newer.id)], [['Сколько стоит парковка?'], ['Когда её чистят?']]);
});

test('settings that break while the app is open show on the console’s next page', { timeout: 120_000 }, async (t) => {
  const shop = await startServer({ assistants: { 'shop/assistant.toml': 'name = "Лавка"\nskills = ["chat"]\n' } });
  const page = await openApp(t, shop, '#/console/widget');
  await writeFile(join(shop.assistants, 'shop/assistant.toml'), 'skills = [');
  while (!(await shop.api('GET', 'assistants')).assistants[0].problem) await sleep(100, null, { signal: t.signal });
  await page.getByRole('link', { name: 'Заявки' }).click();
  assert.match(await seen(page.locator('.console-troubles .notice')), /«Лавка».*В файле .*assistant\.toml ошибка/s);
  await assertAccessible(page);
});
