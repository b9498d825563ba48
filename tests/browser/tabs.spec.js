// Several tabs of one browser neither lose each other's text nor send what another has taken back.
import * as t from "./fixtures.js";

const { test, expect, banner, box, button, dialog } = t;
const mustFix = (page) => box(page, /^MUST-FIX/);

async function openRound(server) {
  const room = await server.convene(t.CAST);
  await room.post("Bo", t.DRAFT);
  return room;
}

test("a tab carries on from what another wrote, and what it posts is not unsent in the other", async ({
  server,
  open,
}) => {
  const room = await openRound(server);
  const first = await open(room.link("Cy"));
  await mustFix(first).fill("Add a rolback");
  const second = await open(room.link("Cy"), first);
  await expect(mustFix(second)).toHaveValue("Add a rolback");
  await mustFix(second).fill("Add a rollback step");
  await second.close();
  await first.reload();
  await expect(mustFix(first)).toHaveValue("Add a rollback step");
  await mustFix(first).fill("Add a rollback step soon.");

  const third = await open(room.link("Cy"), first);
  await t.critique(third, { mustFix: "Add a way back.", good: "It is short." });
  for (const page of [first, third]) {
    await expect(page.getByRole("log")).toContainText("Add a way back.");
    await expect(banner(page)).toContainText("Waiting for Di");
    await expect(page.locator(".unsent")).toBeEmpty();
  }
});

test("tabs that went their own ways keep their own seat and text, and offer each other's", async ({ server, open }) => {
  const room = await openRound(server);
  const first = await open(room.link("Cy"));
  const [di, second] = [await open(room.link("Di"), first), await open(room.link("Cy"), first)];
  const tabs = [first, di, second];
  for (const page of tabs) await expect(mustFix(page)).toBeVisible();
  for (const [index, page] of tabs.entries()) await mustFix(page).fill(`Typed in tab ${index}.`);
  for (const [index, page] of tabs.entries()) {
    await page.reload();
    await expect(mustFix(page)).toHaveValue(`Typed in tab ${index}.`);
  }
  await second.close();
  await mustFix(first).fill("Typed again in tab 0.");
  await first.getByText("Other text was typed here in another tab").click();
  await t.expectAccessible(first);
  await button(first, "Use it here").click();
  await expect(mustFix(first)).toHaveValue("Typed in tab 2.");

  await t.critique(first, { mustFix: "Typed in tab 2.", good: "It is short." });
  await expect(first.locator(".unsent")).toContainText("Your answer to draft 1 is in the record.");
  await button(first, "Show it").click();
  await expect(dialog(first)).toContainText("MUST-FIX: Typed again in tab 0.");
  await expect(mustFix(di)).toHaveValue("Typed in tab 1.");
});

test("an answer that one tab takes back is not sent by another", async ({ server, open }) => {
  const room = await openRound(server);
  const first = await open(room.link("Cy"));
  await first.context().route("**/entries", (route) => route.abort());
  await t.pass(first);
  const second = await open(room.link("Cy"), first);
  await expect(second.getByText("Your answer is kept")).toBeVisible();
  await button(first.locator(".sending"), "Keep editing").click();
  await expect(mustFix(second)).toBeEnabled();
  await first.context().unrouteAll();
  await t.critique(second, { mustFix: "Add a way back.", good: "It is short." });
  await expect(first.getByRole("log")).toContainText("Add a way back.");
});

test("text that the first release kept is still there, and a stalled post can be taken back", async ({
  server,
  open,
}) => {
  const room = await openRound(server);
  const cy = await open(server.url);
  const note = `critroom/note/${room.id}/Cy/answer/2/critique/1/`;
  await cy.evaluate((key) => localStorage.setItem(key, '{"must_fix":"Add a way back.","good":"Short."}'), note);
  await cy.goto(room.link("Cy"));
  await cy.route("**/entries", () => {}, { times: 1 });
  await button(cy, "Preview critique").click();
  await t.confirm(cy, "Post critique");
  await expect(cy.getByText("The server is slow to answer.")).toBeVisible();
  await button(cy.locator(".sending"), "Keep editing").click();
  await expect(mustFix(cy)).toHaveValue("Add a way back.");
  await t.critique(cy, { mustFix: "Add a way out.", good: "Short." });
  await expect(cy.getByRole("log")).toContainText("Add a way out.");
  await expect(cy.locator(".unsent")).toBeEmpty();
});
