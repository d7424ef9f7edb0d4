import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { test } from 'node:test';
import { assertAccessible, openApp, startServer } from './harness.js';
import { downloadBy, press, say, settled } from './steps.js';

const server = await startServer();
const MARKUP = '<img src=x onerror=alert(1)>';

const attach = (page, name, text) =>
  page.locator('.composer input[type=file]').setInputFiles({ name, mimeType: 'text/markdown', buffer: Buffer.from(text) });
const questions = (page) => page.locator('.bubble').allTextContents();

test('a starter begins a chat, which the history keeps', async (t) => {
  const page = await openApp(t, server, '#/new/clinic');
  const starter = page.locator('.starter').first();
  const text = await starter.textContent();
  await assertAccessible(page);
  await starter.click();
  await settled(page, text);
  await page.reload();
  await page.locator('.history [aria-current]', { hasText: text.slice(0, 20) }).waitFor();
  await settled(page, text);
});

test('consult: a citation opens its passage, and an offer is a button', async (t) => {
  const page = await openApp(t, server, '#/new/clinic');
  const reply = await say(page, 'Сколько стоит чистка зубов?');
  assert.match(await reply.textContent(), /5\s900/);
  await assertAccessible(page);

  await press(reply, 'Стоимость чистки');
  assert.match(await page.locator('dialog .cited').textContent(), /5\s900/);
  await assertAccessible(page);
  await page.keyboard.press('Escape');

  await press(page, 'Да, расскажите');
  assert.match(await (await settled(page, 'Да, расскажите')).textContent(), /ультразвук/i);
});

test('consult: the search keeps to the selected documents', async (t) => {
  const page = await openApp(t, server, '#/new/finance');
  await press(page, 'Все документы');
  const option = page.locator('.option').last();
  await option.getByRole('checkbox').check();
  const name = await option.locator('small').textContent();
  await assertAccessible(page);
  await press(page, 'Готово');
  const reply = await say(page, 'Какой срок действия договора?');
  const cited = await reply.locator('.sources .chip').evaluateAll((chips) => chips.map(({ title }) => title));
  assert.deepEqual([...new Set(cited)], [name]);
});

test('analyze: chart, sortable table, SQL, downloads and chips', async (t) => {
  const page = await openApp(t, server, '#/new/markets');
  const reply = await say(page, 'вола по часам за 2024 по пятницам');
  await reply.locator('.chart img').evaluate((image) => image.decode());
  await reply.locator('.chart img').hover();
  assert.match(await reply.locator('.readout').textContent(), /^0[4-6]:00: [\d,]+ пункт/);
  await assertAccessible(page);

  await press(reply, 'Таблица');
  await press(reply, 'средний диапазон');
  const column = await reply.locator('th[aria-sort=descending]').evaluate((header) => header.cellIndex);
  const cells = await reply.locator(`td:nth-child(${column + 1})`).allTextContents();
  const ranges = cells.map((cell) => Number(cell.replace(',', '.')));
  assert.equal(ranges.length, 23);
  assert.deepEqual(ranges, ranges.toSorted((a, b) => b - a));
  await assertAccessible(page);

  await press(reply, 'SQL');
  assert.match(await reply.locator('pre').textContent(), /SELECT/);
  assert.match(await readFile(await downloadBy(page, 'Скачать CSV'), 'utf8'), /средний диапазон/);

  const fridays = page.locator('.query .chip', { hasText: /пятниц/i });
  await fridays.getByRole('button').click();
  await fridays.waitFor({ state: 'detached' });
  await page.locator('.query .chip', { hasText: '2024' }).waitFor();
});

test('draft: the checklist fills in, and the contract shows its blanks', async (t) => {
  const page = await openApp(t, server, '#/new/contracts');
  const price = page.locator('.checklist li', { hasText: 'Плата за наём' });
  await say(page, 'Нужен договор аренды квартиры');
  assert.equal(await price.getAttribute('class'), 'missing');
  await say(page, 'Аренда 50 000 рублей в месяц');
  assert.equal(await price.getAttribute('class'), 'covered');
  await assertAccessible(page);

  await press(page, 'Хватит, делай');
  assert.match(await page.locator('.paper').textContent(), /50\s000/);
  assert.ok(await page.locator('.paper mark.blank').count());
  assert.equal((await readFile(await downloadBy(page, 'Скачать DOCX'))).toString('latin1', 0, 2), 'PK');
  await assertAccessible(page);
});

test('variants page back and forth, and each keeps its vote', async (t) => {
  const page = await openApp(t, server, `#/chat/${await server.chat('clinic', 'Сколько стоит чистка зубов?')}`);
  const upvote = (pressed) => page.getByRole('button', { name: 'Хороший ответ', pressed });
  await upvote(false).click();
  await upvote(true).waitFor();
  await press(page, 'Ответить заново');
  await page.getByText('2 / 2').waitFor();
  await upvote(false).waitFor();

  await press(page, 'Предыдущий вариант');
  await page.getByText('1 / 2').waitFor();
  assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), 'Предыдущий вариант');
  await page.reload();
  await page.getByText('1 / 2').waitFor();
  await upvote(true).waitFor();
});

test('an edit and a fork each make a branch, and the first one stays', async (t) => {
  const [first, second, edited] = ['Сколько стоит чистка зубов?', 'А брекеты?', 'А элайнеры?'];
  const page = await openApp(t, server, `#/chat/${await server.chat('clinic', first, second)}`);
  await press(page.locator('.user', { hasText: second }), 'Изменить');
  await page.getByRole('textbox', { name: 'Изменить' }).fill(edited);
  await page.keyboard.press('Enter');
  await settled(page, edited);
  assert.deepEqual(await questions(page), [first, edited]);

  await page.getByRole('combobox', { name: 'Ветка' }).selectOption('Ветка 1');
  await settled(page, second);
  await press(page.locator('.assistant').first(), 'Новая ветка отсюда');
  await page.locator('option:checked', { hasText: 'Ветка 3' }).waitFor({ state: 'attached' });
  assert.deepEqual(await questions(page), [first]);
});

test('an attachment is answered from, and its markup stays text', async (t) => {
  const page = await openApp(t, server, '#/new/finance');
  const name = `${MARKUP}.md`;
  // The server drops real tags as it reads Markdown.
  const escaped = MARKUP.replace('<', '&lt;');
  await attach(page, name, `# Памятка\n\n### Парковка ${escaped}\nПарковка для гостей стоит 730 рублей в сутки. ${escaped}\n`);
  await page.getByRole('button', { name: `Убрать: ${name}` }).waitFor();

  const reply = await say(page, 'Сколько стоит парковка для гостей?');
  assert.match(await reply.textContent(), /730/);
  await press(reply, `Парковка ${MARKUP}`);
  assert.equal(await page.locator('dialog .cited h3').textContent(), `Парковка ${MARKUP}`);
  assert.equal(await page.locator('main img, dialog img').count(), 0);
  await page.keyboard.press('Escape');

  await press(page, `Убрать: ${name}`);
  await page.locator('.attachments .chip').waitFor({ state: 'detached' });
});

test('markup in a message and a title stays text', async (t) => {
  const page = await openApp(t, server, '#/new/clinic');
  await say(page, MARKUP);
  await page.locator('.history a', { hasText: MARKUP }).waitFor();
  assert.equal(await page.locator('h1').textContent(), MARKUP);
  assert.equal(await page.locator('main img, .history img').count(), 0);
});

test('a chat is renamed, found and deleted', async (t) => {
  const page = await openApp(t, server, `#/chat/${await server.chat('clinic', 'Лечите ли вы бегемотов?')}`);
  await press(page, 'Переименовать или удалить');
  await page.getByLabel('Название').fill('Зоопарк');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'Зоопарк' }).waitFor();
  await page.getByRole('searchbox').fill('бегемотов');
  await page.locator('.history a:only-of-type', { hasText: 'Зоопарк' }).waitFor();

  await press(page, 'Переименовать или удалить');
  await press(page, 'Удалить чат');
  await page.getByRole('button', { name: 'Удалить', exact: true }).click();
  await page.getByText('Ничего не нашлось').waitFor();
});

test('a refused message goes back to the composer', async (t) => {
  const page = await openApp(t, server, '#/new/clinic', { expectedErrors: /413/ });
  const text = 'я'.repeat(32_001);
  await page.getByRole('textbox', { name: 'Сообщение' }).fill(text);
  await press(page, 'Отправить');
  await page.locator('.toast.danger').waitFor();
  assert.equal(await page.getByRole('textbox', { name: 'Сообщение' }).inputValue(), text);
});

test('on a phone, in English and in the dark, nothing overflows', async (t) => {
  const options = { viewport: { width: 360, height: 740 }, locale: 'en-US', colorScheme: 'dark' };
  const id = await server.chat('markets', 'volatility by hour in 2024');
  const page = await openApp(t, server, '', options);
  await press(page, 'Menu');
  await assertAccessible(page);
  await page.locator(`a[href$="${id}"]`).click();
  await page.locator('.chart img').waitFor();
  await page.getByRole('navigation').waitFor({ state: 'hidden' });
  for (const element of await page.locator('html, .scroller, .chat-bar').all()) {
    assert.ok(await element.evaluate(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth));
  }
  await assertAccessible(page);
});

test('on a phone, a command in a reply and the table of bars are seen whole', async (t) => {
  const page = await openApp(t, server, `#/chat/${await server.chat('chat', 'Привет')}`, { viewport: { width: 360, height: 740 } });
  const overflow = (selector) => page.locator(selector).evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth);
  assert.equal(await overflow('.prose pre'), 0);
  await page.goto(`${server.url}/#/console/bars`);
  assert.equal(await overflow('.table-scroll'), 0);
});
