import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertAccessible, openApp, startServer } from './harness.js';
import { press } from './steps.js';

const server = await startServer();

const DAYS = ['2024-03-04,10,12,9,11,100', '2024-03-05,11,13,10,12,120'];
const PREVIEW = {
  report: 'Read 2 bars.', symbol: 'ACME', first: '2024-03-04', last: '2024-03-05', days: 2, newDays: 2, changedDays: 0, replacedBars: 0,
  skippedRows: 0, hasVolume: true, jumps: [], question: null, fileTicker: null,
};

const stored = async (symbol) => (await server.api('GET', 'bars')).series.find((series) => series.symbol === symbol);

/** Chooses a file, and returns the dialog with its preview. */
async function offer(page, symbol, days) {
  await page.locator('.console-fields input').first().fill(symbol);
  const buffer = Buffer.from(['Date,Open,High,Low,Close,Volume', ...days].join('\n'));
  await page.locator('.console-drop input').setInputFiles({ name: 'bars.csv', mimeType: 'text/csv', buffer });
  await page.getByRole('dialog').waitFor();
  return page.getByRole('dialog');
}

test('a file is previewed, and stored only on confirmation', async (t) => {
  const page = await openApp(t, server, '#/console/bars');
  const dialog = await offer(page, 'ACME', DAYS);
  assert.match(await dialog.innerText(), /ACME.*4 мар.*5 мар.*Новых дней\s+2/s);
  await assertAccessible(page);
  await press(dialog, 'Отмена');
  await page.getByText('Не загружен').waitFor();
  assert.equal(await stored('ACME'), undefined);
  assert.equal(await page.getByLabel('Тикер').inputValue(), 'ACME');

  await press(await offer(page, 'ACME', DAYS), 'Загрузить');
  await page.getByRole('row', { name: /ACME.*4 мар.*5 мар/ }).waitFor();
  assert.equal(await page.getByLabel('Тикер').inputValue(), '');
});

test('replacing prices is asked about, and can be undone', async (t) => {
  const page = await openApp(t, server, '#/console/bars', { viewport: { width: 360, height: 740 } });
  const row = (last) => page.getByRole('row', { name: new RegExp(`BETA.*${last} мар`) });
  await press(await offer(page, 'BETA', DAYS), 'Загрузить');
  await row(5).waitFor();
  const dialog = await offer(page, 'BETA', [DAYS[0], '2024-03-05,12,14,10,13,120', '2024-03-06,13,14,12,13,90']);
  assert.match(await dialog.innerText(), /Заменится баров\s+1.*Заменить сохранённые\?/s);
  await press(dialog, 'Заменить');
  await row(6).waitFor();
  assert.ok(await page.locator('.table-scroll').evaluate(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth));

  await press(row(6), 'Откатить');
  await press(page.getByRole('dialog'), 'Откатить');
  await row(5).waitFor();
  assert.equal((await stored('BETA')).days, 2);
});

test('each question is put in the page’s language, and only a yes to one sends `replace`', async (t) => {
  const page = await openApp(t, server, '#/console/bars', { locale: 'en-GB' });
  for (const [more, words, action] of [
    [{ jumps: ['2024-03-05'], hasVolume: false }, /Volume\s+no.*jumps sharply on Mar 5, 2024/s, 'Import'],
    [{ question: 'ticker', fileTicker: 'GAZP' }, /names GAZP, not ACME/, 'Import anyway'],
    [{ question: 'ticker' }, /far from those of ACME/, 'Import anyway'],
    [{ question: 'start_over' }, /Replace the whole series\?/, 'Replace it all'],
  ]) {
    const queries = [];
    await page.route(/\/api\/bars\?/, (route) => {
      queries.push(new URL(route.request().url()).search);
      return route.fulfill({ json: { ...PREVIEW, ...more } });
    });
    const dialog = await offer(page, 'ACME', DAYS);
    assert.match(await dialog.innerText(), words);
    await press(dialog, action);
    await page.getByText('Imported into ACME').waitFor();
    assert.deepEqual(queries, ['?symbol=ACME&preview=true', more.question ? '?symbol=ACME&replace=true' : '?symbol=ACME']);
  }
});

test('a series stored under old rules asks for its file again', async (t) => {
  const page = await openApp(t, server, '#/console/widget');
  const series = [{ symbol: 'OLD', synthetic: false, first: '2024-03-04', last: '2024-03-05', days: 2, canUndo: false, importAgain: true }];
  await page.route('**/api/bars', (route) => route.fulfill({ json: { series } }));
  await page.getByRole('link', { name: 'Котировки' }).click();
  await page.getByText(/Котировки OLD.*заново/).waitFor();
  assert.equal(await page.getByRole('button', { name: 'Откатить' }).count(), 0);
});
