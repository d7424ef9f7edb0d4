import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openApp, startServer } from './harness.js';
import { firstClick, holdBack, loseReply, press, settled, type } from './steps.js';

const QUESTION = 'Сколько стоит чистка зубов?';
const expectedErrors = /ERR_FAILED/;

const server = await startServer();

const chatOf = (page) => page.url().split('/').at(-1);

/** The last part of the path of each POST that the page makes from now on. */
function watchPosts(page) {
  const posts = [];
  page.on('request', (request) => request.method() === 'POST' && posts.push(request.url().split('/').at(-1)));
  return posts;
}

test('a double click on Send makes one message, and doesn’t stop its reply', async (t) => {
  const page = await openApp(t, server, '#/new/clinic');
  const posts = watchPosts(page);
  const release = await holdBack(page, '**/api/chats');
  await page.getByRole('textbox', { name: 'Сообщение' }).fill(QUESTION);
  await (await firstClick(page, page.getByRole('button', { name: 'Отправить' })))();
  release();
  await settled(page, QUESTION);
  assert.deepEqual(posts, ['chats', 'messages']);
});

test('the second click of a double click doesn’t press the choice that has come under it', async (t) => {
  const page = await openApp(t, server, `#/chat/${await server.chat('clinic', QUESTION)}`);
  const posts = watchPosts(page);
  await page.getByRole('button', { name: 'Да, расскажите' }).dispatchEvent('click', { detail: 2 });
  assert.equal(await page.locator('.bubble').count(), 1);
  assert.deepEqual(posts, []);
});

test('a resend after a lost reply makes one message and one lead', async (t) => {
  const page = await openApp(t, server, '#/new/clinic', { expectedErrors });
  const text = 'Запишите меня, я Пётр, +7 916 555-01-02';
  await loseReply(page, '**/messages');
  await type(page, text);
  await page.getByText('Сервер не отвечает').waitFor();
  await press(page, 'Отправить');
  await settled(page, text);
  assert.deepEqual(await server.questions(chatOf(page)), [text]);
  assert.equal((await server.api('GET', 'leads')).leads.length, 1);
});

test('an edit whose reply was lost keeps its text, and sent again makes one branch', async (t) => {
  const id = await server.chat('clinic', QUESTION);
  const page = await openApp(t, server, `#/chat/${id}`, { expectedErrors });
  const editor = page.getByRole('textbox', { name: 'Изменить' });
  await loseReply(page, '**/edit');
  await press(page.locator('.user'), 'Изменить');
  await editor.fill('А брекеты?');
  await page.keyboard.press('Enter');
  await press(page.locator('.toast'), 'Скрыть');
  await press(page.locator('.user'), 'Изменить');
  assert.equal(await editor.inputValue(), 'А брекеты?');
  await page.keyboard.press('Enter');
  await settled(page, 'А брекеты?');
  assert.equal((await server.api('GET', `chats/${id}`)).branches.length, 2);
});
