import assert from 'node:assert/strict';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { ADVICE, FINDINGS } from '../../crates/server/web/app/errors/advice.js';
import { CAUSES, CODES, PROVIDER_CODES } from '../../crates/server/web/app/errors/codes.js';
import { assertAccessible, openApp, openPage, startServer } from './harness.js';
import { press, type } from './steps.js';

const CRATES = new URL('../../crates/', import.meta.url);
const MARKUP = '<img src=x onerror=alert(1)>';
const expectedErrors = /status of [45]\d\d|ERR_FAILED/;

const server = await startServer({
  assistants: {
    'shop/assistant.toml': 'skills = ["consult"]\npublic = true\n',
    'shop/knowledge/parking.md': '# Парковка\n\n### Стоимость\n\nСто рублей в час.\n\n### Прочее\n\nЕё чистят по утрам.\n',
    'shop/knowledge/broken.pdf': '%PDF-1.7 broken',
  },
});

const source = (path) => readFile(new URL(path, CRATES), 'utf8');
const file = (name, content) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
const refuseOnce = (page, pattern, status, code, message) =>
  page.route(pattern, (route) => route.fulfill({ status, json: { error: { code, message } } }), { times: 1 });

/** What is on the screen, without what is folded away. */
async function seen(locator) {
  await locator.waitFor();
  return locator.innerText();
}

test('every code of the server has its Russian', async () => {
  const names = [...(await source('domain/src/error.rs')).matchAll(/^ {4}(\w+) \d{3},$/gm)].map(([, name]) => name);
  assert.deepEqual(Object.keys(CODES).toSorted(), names.map((name) => name.replace(/\B[A-Z]/g, '_$&').toLowerCase()).toSorted());
  const advice = [...(await source('ingest/src/lint.rs')).matchAll(/"([a-z]+_[a-z_]+)"/g)].map(([, code]) => code);
  assert.deepEqual(Object.keys(ADVICE).toSorted(), advice.filter((code) => !(code in FINDINGS)).toSorted());
});

test('every phrase that tells a cause is still one of the server’s', async () => {
  const paths = (await readdir(CRATES, { recursive: true })).filter((path) => /src.*\.rs$/.test(path));
  const rust = (await Promise.all(paths.map(source))).join('\n');
  const phrases = [...Object.values(CAUSES).flat(), ...PROVIDER_CODES].map(([phrase]) => phrase);
  phrases.push(...Object.keys(FINDINGS).map((code) => `"${code}"`));
  assert.deepEqual(phrases.filter((phrase) => !rust.includes(phrase)), []);
});

test('an error is in Russian, and the server’s words unfold as text', async (t) => {
  const page = await openApp(t, server, '#/new/shop', { expectedErrors });
  const toast = page.locator('.toast');
  await refuseOnce(page, '**/api/chats', 409, 'branch_busy', `Busy ${MARKUP}`);
  await type(page, 'Привет');
  assert.match(await seen(toast), /^Ассистент ещё пишет[^a-z]*$/);
  await toast.getByText('Подробности').click();
  assert.equal(await seen(toast.locator('[lang=en]')), `Busy ${MARKUP}`);
  await assertAccessible(page);
  await press(toast, 'Скрыть');

  await page.route('**/api/chats', (route) => route.fulfill({ status: 502, body: 'Bad Gateway' }), { times: 1 });
  await type(page, 'Привет');
  assert.match(await seen(toast), /^Сервер ответил ошибкой/);
});

test('in English the server’s message stands alone', async (t) => {
  const page = await openApp(t, server, '#/console/documents/shop', { locale: 'en-US' });
  assert.match(await seen(page.locator('.console-error')), /^broken.pdf is damaged/);
});

test('refused files and findings are in Russian', async (t) => {
  const page = await openApp(t, server, '#/console/documents/shop', { expectedErrors });
  assert.match(await seen(page.locator('.console-error')), /^Файл повреждён[^a-z]*$/);
  await page.locator('.console-findings > summary').click();
  const findings = await seen(page.locator('.console-findings'));
  assert.match(findings, /Файл повреждён.*В теме «Парковка» нет раздела «Коротко».*По заголовку «Прочее»/s);

  await page.locator('.console-drop input').setInputFiles([file('empty.txt', ''), file('photo.gif', 'GIF89a')]);
  assert.match(await seen(page.locator('.console-log .danger', { hasText: 'photo.gif' })), /Это изображение/);
  assert.match(await seen(page.locator('.console-log .danger', { hasText: 'empty.txt' })), /Файл пустой/);
  await assertAccessible(page);
});

test('a refused attachment is named', async (t) => {
  const page = await openApp(t, server, '#/new/shop', { expectedErrors });
  await page.locator('.composer input[type=file]').setInputFiles(file(`${MARKUP}.gif`, 'GIF89a'));
  const told = await seen(page.locator('.toast'));
  assert.ok(told.replace(/\n+/, '\n').startsWith(`${MARKUP}.gif\nЭто изображение`), told);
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
    await refuseOnce(page, '**/api/public/shop/chats', status, code, 'For staff only');
    await type(page, 'Привет');
    await page.getByText(text).waitFor();
    assert.doesNotMatch(await page.content(), /For staff/);
  }
  await page.route('**/api/**', (route) => route.abort());
  await type(page, 'Привет');
  await page.getByText('Нет связи').waitFor();
});

for (const [locale, texts] of Object.entries({
  'ru-RU': { confirmation_needed: 'нужно подтвердить', chat_full: 'Начните новый чат', turn_timeout: 'слишком долго', unavailable: 'сейчас недоступен' },
  'en-US': { confirmation_needed: 'needs confirming', chat_full: 'Start a new chat', turn_timeout: 'took too long', unavailable: 'is unavailable' },
})) {
  test(`the app has its own words for four codes in ${locale}`, async (t) => {
    const page = await openApp(t, server, '#/new/shop', { locale, expectedErrors });
    await page.locator('.composer textarea').fill('Привет');
    for (const [code, text] of Object.entries(texts)) {
      await refuseOnce(page, '**/api/chats', 409, code, 'For a program');
      await page.keyboard.press('Enter');
      await page.locator('.toast', { hasText: text }).waitFor();
    }
  });
}

test('a visitor is told why a turn that had begun has failed', async (t) => {
  const page = await openPage(t, `${server.url}/widget/shop`, { locale: 'en-US' });
  await page.getByText('How can I help?').waitFor();
  for (const [code, text] of [['turn_timeout', 'took too long'], ['unavailable', 'assistant is unavailable']]) {
    const body = `event: start\ndata: {}\n\nevent: error\ndata: ${JSON.stringify({ error: { code, message: 'For staff only' } })}\n\n`;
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
  await refuseOnce(page, (url) => url.pathname.endsWith('/messages'), 409, 'chat_full', 'For staff only');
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

test('findings about hidden content, links and the folder are in Russian', async (t) => {
  const page = await openApp(t, server, '#/console/widget');
  const findings = Object.keys(FINDINGS).map((code) => ({ file: 'prices.xlsx', line: null, severity: 'advice', code, message: 'In English.' }));
  await page.route('**/findings', (route) => route.fulfill({ json: { findings } }));
  await page.getByRole('link', { name: 'Документы' }).click();
  await page.locator('.console-findings > summary').click();
  assert.match(await seen(page.locator('.console-findings')), /скрытые строки.*follow_links = true.*Папка с документами не читается/s);
});

test('settings that break while the app is open show on the console’s next page', { timeout: 120_000 }, async (t) => {
  const shop = await startServer({ assistants: { 'shop/assistant.toml': 'name = "Лавка"\nskills = ["chat"]\n' } });
  const page = await openApp(t, shop, '#/console/widget');
  await writeFile(join(shop.assistants, 'shop/assistant.toml'), 'skills = [');
  while (!(await shop.api('GET', 'assistants')).assistants[0].error) await sleep(100, null, { signal: t.signal });
  await page.getByRole('link', { name: 'Заявки' }).click();
  assert.match(await seen(page.locator('.console-troubles .notice')), /«Лавка».*assistant\.toml/s);
  await assertAccessible(page);
});
