import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAccessible, openApp, startServer } from './harness.js';
import { loseReply, press } from './steps.js';

const QUESTION = 'Сколько стоит доставка?';
const TYPED = '2*5900 и 3*280\n# _итого_ &amp; [тут](https://shop.test/a_b_c).\n1. `да`';

const server = await startServer({
  assistants: {
    'shop/assistant.toml': 'skills = ["consult"]\npublic = true\n',
    'shop/knowledge/delivery.md': '## Доставка\n\n### Коротко\nПривозим заказы каждый день.\n\n### Стоимость доставки\nДоставка стоит 300 ₽.\n\n### Самовывоз\nЗаказ можно забрать со склада.\n',
    'shop/knowledge/boxes.txt': 'Коробки бывают двух размеров: 20*30 и 40*60 сантиметров.\n',
  },
});

async function operatorReplies(id) {
  const { messages } = await server.api('GET', `chats/${id}/messages`);
  return messages.filter(({ variants }) => variants[0].skill === 'operator').map(({ text }) => text);
}

for (const [whose, start] of [['a visitor’s chat', server.visit], ['a chat from the API', server.chat]]) {
  test(`in ${whose}, opened from the console, staff write as the operator`, async (t) => {
    const id = await start('shop', QUESTION);
    const page = await openApp(t, server, `#/console/conversations/${id}`);
    await page.getByRole('link', { name: 'Открыть в чате' }).click();
    await page.locator('.composer').waitFor();
    await page.reload();
    await page.locator('.composer textarea').fill('Это Анна');
    await page.keyboard.press('Enter');
    await page.locator('.thread[aria-busy=false] .message', { hasText: 'Это Анна' }).waitFor();
    assert.deepEqual(await server.questions(id), [QUESTION]);
    assert.deepEqual(await operatorReplies(id), ['Это Анна']);
    await assertAccessible(page);

    await press(page, 'Вернуть ассистенту');
    await page.getByText('После вашего ответа').waitFor();
    await server.api('POST', `chats/${id}/messages`, { text: 'Есть самовывоз?' });
    await page.getByText('забрать со склада').waitFor();
  });
}

test('nothing in a visitor’s chat acts in the visitor’s name, whatever link led there', async (t) => {
  const page = await openApp(t, server, `#/chat/${await server.visit('shop', QUESTION)}`);
  await page.getByText('Доставка стоит 300').waitFor();
  const offered = await page.locator(':is(.thread, .dock) button:enabled:visible').evaluateAll((all) => all.map((button) => button.ariaLabel ?? button.textContent));
  assert.deepEqual(offered.filter((name) => !/Копировать|Почему такой ответ|Стоимость доставки/.test(name)), []);
});

test('an operator’s resend after a lost reply is said once', async (t) => {
  for (const route of ['console/conversations', 'chat']) {
    const id = await server.visit('shop', QUESTION);
    const page = await openApp(t, server, `#/${route}/${id}`, { expectedErrors: /ERR_FAILED/ });
    await loseReply(page, '**/operator');
    await page.getByLabel('Ответ оператора').fill('Это Анна');
    await press(page, 'Отправить');
    await page.getByText('Сервер не отвечает').waitFor();
    await press(page, 'Отправить');
    await page.getByRole('log').getByText('Это Анна').waitFor();
    await page.waitForFunction(() => !document.querySelector('main textarea').value);
    assert.deepEqual(await operatorReplies(id), ['Это Анна']);
  }
});

test('what people type is shown as typed, in the chat and in the console', async (t) => {
  const id = await server.visit('shop', TYPED);
  await server.api('POST', `chats/${id}/operator`, { text: TYPED });
  for (const route of ['console/conversations', 'chat']) {
    const articles = (await openApp(t, server, `#/${route}/${id}`)).locator('article');
    await articles.last().waitFor();
    for (const article of [articles.first(), articles.last()]) assert.ok((await article.innerText()).includes(TYPED), await article.innerText());
    assert.equal(await articles.last().getByRole('link').getAttribute('href'), 'https://shop.test/a_b_c');
  }
});

test('a sign of multiplication survives in the assistant’s Markdown too', async (t) => {
  const page = await openApp(t, server, `#/chat/${await server.chat('shop', 'Каких размеров бывают коробки?')}`);
  assert.match(await page.locator('.message .prose').textContent(), /20\*30 и 40\*60/);
});
