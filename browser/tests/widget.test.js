import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { assertAccessible, listen, named, openPage, openTab, startServer, TOKEN } from './harness.js';
import { downloadBy, firstClick, holdBack, loseReply, press } from './steps.js';

// A shop whose styles would wreck any button that they could reach.
const pages = await listen((request, response) => {
  response.setHeader('content-type', 'text/html; charset=utf-8');
  response.end(`<!doctype html><html lang="ru"><title>Лавка</title><link rel="icon" href="data:,">
    <style>button, iframe, sufler-widget { display: none !important }</style>
    <script src="${sufler}/widget.js" data-assistant="${request.url.split('/')[1]}" async></script>`);
});

const [site, plainSite] = [named(pages, 'shop.localhost'), named(pages, 'shop.test')];

const settings = (skill, more = '') => `name = "Лавка"\nskills = ["${skill}"]\npublic = true\norigins = ["${site}", "${plainSite}"]\n${more}`;
const server = await startServer({
  assistants: {
    'shop/assistant.toml': settings('consult', 'booking = true'),
    'shop/knowledge/delivery.md': '## Доставка\n\n### Коротко\nПривозим заказы по городу каждый день.\n\n### Стоимость доставки\nДоставка стоит 300 ₽.\n\n### Самовывоз\nЗаказ можно забрать со склада.\n',
    'figures/assistant.toml': settings('analyze', 'symbol = "NQ"'),
    'papers/assistant.toml': settings('draft'),
  },
});
const sufler = named(server.url, 'sufler.localhost');

const chats = async () => (await server.api('GET', 'chats?channel=widget')).chats;

/** Returns a function that lists the questions of each chat begun from now on. */
async function watchChats() {
  const earlier = new Set((await chats()).map(({ id }) => id));
  return async () => Promise.all((await chats()).filter(({ id }) => !earlier.has(id)).map(({ id }) => server.questions(id)));
}

async function openWidget(page) {
  await press(page, 'Чат с ассистентом');
  const frame = await (await page.locator('iframe').elementHandle()).contentFrame();
  await frame.getByText('Чем помочь?').waitFor();
  return frame;
}

async function say(frame, text) {
  await frame.getByRole('textbox').fill(text);
  await press(frame, 'Отправить');
  await frame.getByRole('log').getByText(text, { exact: true }).waitFor();
  return frame.locator('article').last();
}

test('it answers on another site, keeps the chat across pages, and closes on Escape', async (t) => {
  const page = await openPage(t, `${site}/shop`);
  const frame = await openWidget(page);
  const reply = await say(frame, 'Сколько стоит доставка?');
  assert.match(await reply.textContent(), /300.*Стоимость доставки/s);
  await assertAccessible(frame);
  await assertAccessible(page);

  await page.goto(`${site}/shop/another-page`);
  await page.frameLocator('iframe').getByText('Доставка стоит 300').click();
  await page.keyboard.press('Escape');
  await page.locator('iframe').waitFor({ state: 'hidden' });
  await page.locator('button:focus').waitFor();
});

test('each site keeps its own chat, apart from the app’s storage', async (t) => {
  const page = await openPage(t, `${site}/shop`);
  await say(await openWidget(page), 'Сколько стоит доставка?');
  assert.equal(await (await openWidget(await openTab(page, `${plainSite}/shop`))).locator('.bubble').count(), 0);
  assert.deepEqual(await (await openTab(page, sufler)).evaluate(() => Object.keys(localStorage)), []);
});

test('where the frame is denied storage, the chat lasts as long as the page', async (t) => {
  const begun = await watchChats();
  const page = await openPage(t, `${site}/shop`);
  await page.addInitScript(() => {
    const denial = () => new DOMException('Access is denied.', 'SecurityError');
    Object.defineProperty(window, 'localStorage', { get() { throw denial(); } });
    LockManager.prototype.request = () => Promise.reject(denial());
  });
  const frame = await openWidget(page);
  await say(frame, 'Сколько стоит доставка?');
  await say(frame, 'Есть самовывоз?');
  assert.deepEqual(await begun(), [['Сколько стоит доставка?', 'Есть самовывоз?']]);
});

test('a double click on Send makes one message in one chat, and stops nothing', async (t) => {
  const begun = await watchChats();
  const page = await openPage(t, `${site}/shop`);
  const frame = await openWidget(page);
  const posts = [];
  page.on('request', (request) => request.method() === 'POST' && posts.push(request.url().split('/').at(-1)));
  const release = await holdBack(page, '**/api/public/shop/chats');
  await frame.getByRole('textbox').fill('Сколько стоит доставка?');
  await (await firstClick(page, frame.getByRole('button', { name: 'Отправить' })))();
  release();
  await frame.getByRole('log').getByText('Доставка стоит 300').waitFor();
  assert.deepEqual(posts, ['chats', 'messages']);
  assert.deepEqual(await begun(), [['Сколько стоит доставка?']]);
});

test('Stop, pressed before the chat exists, keeps the message and makes no second chat', async (t) => {
  const begun = await watchChats();
  const page = await openPage(t, `${site}/shop`);
  const frame = await openWidget(page);
  const release = await holdBack(page, '**/api/public/shop/chats');
  await frame.getByRole('textbox').fill('Сколько стоит доставка?');
  await press(frame, 'Отправить');
  await press(frame, 'Остановить');
  await Promise.all([page.waitForResponse('**/abort'), release()]);
  assert.deepEqual(await begun(), [['Сколько стоит доставка?']]);
  await frame.getByRole('log').getByText('Сколько стоит доставка?').waitFor();
});

for (const [kind, origin] of [['secure', site], ['plain', plainSite]]) {
  test(`two tabs of one ${kind} site share one chat`, async (t) => {
    const begun = await watchChats();
    const page = await openPage(t, `${origin}/shop`);
    const [first, second] = [await openWidget(page), await openWidget(await openTab(page))];
    await say(first, 'Сколько стоит доставка?');
    await say(second, 'Есть самовывоз?');
    assert.deepEqual(await begun(), [['Сколько стоит доставка?', 'Есть самовывоз?']]);
    await first.getByRole('log').getByText('Есть самовывоз?').waitFor();
  });
}

test('two tabs that begin at once make one chat', async (t) => {
  const begun = await watchChats();
  const page = await openPage(t, `${site}/shop`, { expectedErrors: /409/ });
  const frames = [await openWidget(page), await openWidget(await openTab(page))];
  const release = await holdBack(page.context(), '**/api/public/shop/chats');
  for (const frame of frames) {
    await frame.getByRole('textbox').fill('Есть самовывоз?');
    await press(frame, 'Отправить');
  }
  release();
  for (const frame of frames) await frame.getByRole('button', { name: 'Отправить' }).waitFor();
  assert.equal((await begun()).length, 1);
});

test('a resend after a lost reply makes one message and one lead', async (t) => {
  const begun = await watchChats();
  const page = await openPage(t, `${site}/shop`, { expectedErrors: /ERR_FAILED/ });
  const frame = await openWidget(page);
  const text = 'Запишите меня, я Пётр, +7 916 555-01-02';
  await loseReply(page, '**/messages');
  await frame.getByRole('textbox').fill(text);
  await press(frame, 'Отправить');
  await frame.getByText('Нет связи').waitFor();
  assert.equal(await frame.getByRole('textbox').inputValue(), text);
  await Promise.all([page.waitForResponse((response) => response.request().method() === 'POST'), press(frame, 'Отправить')]);
  await frame.getByRole('button', { name: 'Отправить' }).waitFor();
  assert.deepEqual(await begun(), [[text]]);
  assert.equal((await server.api('GET', 'leads')).leads.filter(({ phone }) => phone === '+79165550102').length, 1);

  await say(frame, 'Спасибо');
  await frame.getByRole('textbox').fill('Спасибо');
  await press(frame, 'Отправить');
  await frame.getByRole('log').getByText('Спасибо', { exact: true }).nth(1).waitFor();
});

test('a consent line stands before a phone is taken', async (t) => {
  const frame = await openWidget(await openPage(t, `${site}/shop`));
  assert.match(await (await say(frame, 'Хочу записаться')).locator('.notice').textContent(), /соглас|соглаш/i);
});

test('an operator’s reply arrives by itself and as typed, and silent turns leave no gap', async (t) => {
  const frame = await openWidget(await openPage(t, `${site}/shop`));
  await say(frame, 'Позовите человека');
  const { chats: [chat] } = await server.api('GET', 'chats?channel=widget');
  await server.api('POST', `chats/${chat.id}/operator`, { text: 'Это Анна, <b>слушаю</b>: 2*5900 и 3*280, _итого_' });
  await frame.getByText('Это Анна').waitFor();
  assert.equal(await frame.getByText('Это Анна').textContent(), 'Это Анна, <b>слушаю</b>: 2*5900 и 3*280, _итого_');
  await say(frame, 'Спасибо, Анна');
  assert.equal(await frame.locator('article').count(), 2);
});

test('a visitor whose chat was deleted starts afresh', async (t) => {
  const frame = await openWidget(await openPage(t, `${site}/shop`, { expectedErrors: /40[14]/ }));
  await say(frame, 'Сколько стоит доставка?');
  const { chats: [chat] } = await server.api('GET', 'chats?channel=widget');
  await server.api('DELETE', `chats/${chat.id}`);
  await frame.locator('article').waitFor({ state: 'detached' });
  assert.match(await (await say(frame, 'Есть самовывоз?')).textContent(), /склад/);
});

test('it draws a chart and a table', async (t) => {
  const days = [15, 16, 17, 18, 19, 22, 23].map((day) => `2024-04-${day},100,${100 + day},95,105,1000`);
  const body = new FormData();
  body.set('file', new File([['date,open,high,low,close,volume', ...days].join('\n')], 'bars.csv'));
  const imported = await fetch(`${server.url}/api/bars?symbol=NQ`, { method: 'POST', headers: { authorization: `Bearer ${TOKEN}` }, body });
  assert.ok(imported.ok, await imported.text());

  const frame = await openWidget(await openPage(t, `${site}/figures`));
  const reply = await say(frame, 'вола по дням за 2024');
  await reply.locator('img').evaluate((image) => image.decode());
  await reply.locator('table').waitFor();
  assert.equal(await reply.locator('tbody tr').count(), days.length);
  await assertAccessible(frame);
});

test('it hands over a contract', async (t) => {
  const page = await openPage(t, `${site}/papers`);
  const frame = await openWidget(page);
  await say(frame, 'Нужен договор аренды квартиры');
  await say(frame, 'Хватит, делай');
  assert.equal((await readFile(await downloadBy(page, 'Договор найма жилого помещения', frame))).toString('latin1', 0, 2), 'PK');
});

test('all that it loads for a text answer is within 30 KB gzipped', async (t) => {
  const page = await openPage(t, 'about:blank');
  const files = new Set();
  page.on('request', (request) => request.url().startsWith(sufler) && !request.url().includes('/api/') && files.add(request.url().replace(sufler, server.url)));
  await page.goto(`${site}/shop`);
  await say(await openWidget(page), 'Сколько стоит доставка?');
  assert.ok(files.has(`${server.url}/widget.js`) && files.has(`${server.url}/app/vendor/marked.js`));

  let bytes = 0;
  for (const file of files) bytes += gzipSync(await (await fetch(file)).arrayBuffer()).length;
  t.diagnostic(`${files.size} files, ${bytes} bytes gzipped`);
  assert.ok(bytes <= 30_000, `${bytes} bytes`);
});
