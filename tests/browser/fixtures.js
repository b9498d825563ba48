// What the browser tests share: a server, pages that fail their test on any error, and the steps of each role.
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { Server, launchOptions } from "./programs.js";

export { expect };
export const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 1440, height: 900 } };
export const CAST = { Ada: "convener", Bo: "creator", Cy: "critic", Di: "critic" };
export const DRAFT =
  "DRAFT 1: plan.md\n\n# Plan\n\nDeploy to **all regions** at once.\n\nThen delete the old cluster.\n";

export const test = base.extend({
  // Chromium is looked for only by a test that opens it.
  browser: [
    async ({ playwright }, use) => {
      const browser = await playwright.chromium.launch(launchOptions());
      await use(browser);
      await browser.close();
    },
    { scope: "worker" },
  ],

  server: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = await Server.start();
      await use(server);
      await server.stop();
    },
    { scope: "worker" },
  ],

  /** Opens an address in a new browser with these options, or in a new tab beside the given page. */
  open: async ({ browser }, use) => {
    const [contexts, errors] = [[], []];
    await use(async (address, where = DESKTOP) => {
      const context = where.context?.() ?? (await browser.newContext({ ...where, reducedMotion: "reduce" }));
      contexts.push(context);
      const page = await context.newPage();
      page.on("pageerror", (error) => errors.push(error.stack));
      page.on("console", (message) => {
        const expected = /Failed to load resource|WebSocket connection/.test(message.text());
        if (message.type() === "error" && !expected) errors.push(message.text());
      });
      if (address) await page.goto(address);
      return page;
    });
    await Promise.all(contexts.map((context) => context.close()));
    expect(errors).toEqual([]);
  },
});

export const button = (within, name) => within.getByRole("button", { name, exact: typeof name === "string" });
export const banner = (page) => page.getByRole("region", { name: "Turn", exact: true });
export const dialog = (page) => page.getByRole("dialog").last();
export const box = (within, name) => within.getByRole("textbox", { name });
export const loop = (settings) => ({ pattern: "critic-loop", settings });
export const choose = (page, group, word) =>
  page.getByRole("radiogroup", { name: group, exact: true }).getByRole("radio", { name: word }).check();

/** Brings a pane into view, and gives it. A wide window always shows the draft. */
export async function pane(page, name) {
  const region = page.getByRole("region", { name, exact: true });
  if (name !== "Draft" || page.viewportSize().width < 896) {
    await button(page.getByRole("navigation", { name: "Panes" }), name).click();
  }
  return region;
}

export async function fromMenu(page, item) {
  await button(page, "Room menu").click();
  await page.locator(".menu").getByText(item, { exact: true }).click();
}

export async function confirm(page, name) {
  const asking = page.locator("dialog", { has: button(page, name) });
  await button(asking, name).click();
  await expect(asking).toHaveCount(0);
}

export async function addRows(page, noun, rows) {
  for (const row of rows) {
    await button(page, `Add ${noun}`).click();
    for (const [label, value] of Object.entries(row)) {
      const field = page.getByLabel(label, { exact: true }).last();
      await (label === "Role" || label === "Severity" ? field.selectOption(value) : field.fill(value));
    }
  }
}

export async function fillCritique(page, { mustFix, good }) {
  const form = await pane(page, "Your turn");
  await box(form, /^MUST-FIX/).fill(mustFix);
  await box(form, /^GOOD/).fill(good);
  return form;
}

export async function critique(page, fields) {
  await button(await fillCritique(page, fields), "Preview critique").click();
  await confirm(page, "Post critique");
}

export async function pass(page) {
  await button(await pane(page, "Your turn"), /PASS/).click();
  await confirm(page, "Post critique");
}

/** Selects from the start of `first` to the end of `last` in `text`: their first places, or their last `fromEnd`. */
export async function selectIn(text, first, last, { fromEnd = false } = {}) {
  await expect(text).toContainText(last);
  await text.evaluate(
    (root, [words, backwards]) => {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      const texts = [];
      while (walker.nextNode()) texts.push(walker.currentNode);
      if (backwards) texts.reverse();
      const [[from, start], [to, end]] = words.map((each) => {
        const node = texts.find(({ data }) => data.includes(each));
        return [node, backwards ? node.data.lastIndexOf(each) : node.data.indexOf(each)];
      });
      getSelection().setBaseAndExtent(from, start, to, end + words[1].length);
    },
    [[first, last], fromEnd],
  );
}

/** Selects words of the draft, as a finger or a mouse would. */
export const selectWords = async (page, first, last = first) =>
  selectIn((await pane(page, "Draft")).locator(".prose"), first, last);

/** The page has no serious fault that axe-core can find, in light or dark, and does not scroll sideways. */
export async function expectAccessible(page) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ["violations"] });
    // Only colours differ between the two.
    const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme}, ${id}: ${html}`))).toEqual([]);
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(
    page.viewportSize().width,
  );
}

let accounts = 0;

/** A new account, signed in through the form. */
export async function signIn(server, open, where) {
  const account = { name: `ada${++accounts}`, password: "correct horse battery" };
  const { token } = await server.api("POST", "/accounts", null, account);
  const page = await open(server.url, where);
  await page.getByLabel("Name").fill(account.name);
  await page.getByLabel("Password").fill(account.password);
  await button(page, "Sign in").click();
  await expect(page.getByRole("heading", { name: "Your rooms" })).toBeVisible();
  return { page, token, ...account };
}
