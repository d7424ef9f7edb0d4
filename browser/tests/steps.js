// What a user does in a chat, shared by the tests.

export const press = (scope, name) => scope.getByRole('button', { name }).first().click();

/** Waits until `text` has been answered, and returns the last reply. */
export async function settled(page, text) {
  await page.locator('.thread[aria-busy=false] .bubble', { hasText: text }).last().waitFor();
  return page.locator('.message.assistant').last();
}

export async function type(page, text) {
  await page.getByRole('textbox', { name: 'Сообщение' }).fill(text);
  await page.keyboard.press('Enter');
}

export async function say(page, text) {
  await type(page, text);
  return settled(page, text);
}

/** Presses a button in `scope`, and returns the path of the file that it saves. */
export async function downloadBy(page, name, scope = page) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(scope, name)]);
  return download.path();
}

/** Lets the next POST to `pattern` reach the server, and loses its reply. */
export async function loseReply(page, pattern) {
  let isLost = false;
  await page.route(pattern, async (route) => {
    if (isLost || route.request().method() !== 'POST') return route.fallback();
    isLost = true;
    // Only the browser knows the tests' host names.
    await route.fetch({ url: Object.assign(new URL(route.request().url()), { hostname: '127.0.0.1' }).href });
    await route.abort();
  });
}

/** Holds back the POSTs to `pattern`, and returns the function that lets them go. */
export async function holdBack(scope, pattern) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await scope.route(pattern, async (route) => {
    if (route.request().method() === 'POST') await released;
    await route.fallback();
  });
  return release;
}

/** Clicks `locator`, and returns a function that makes the second click of a double click at the same point. */
export async function firstClick(page, locator) {
  const { x, y, width, height } = await locator.boundingBox();
  await locator.click();
  return async () => {
    await page.mouse.move(x + width / 2, y + height / 2);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  };
}
