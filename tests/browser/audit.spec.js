// The audit page, search, and the text of posts as they were sent.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import * as t from "./fixtures.js";
import { CRITROOM } from "./programs.js";

const { test, expect, button } = t;

async function auditedRoom(server, token) {
  const room = await server.convene({ ...t.CAST, Ev: "critic" }, { token });
  await room.post("Bo", t.DRAFT);
  await room.post("Cy", "Here you are:\n**Critique - draft 1**\nmust fix: Add a rollback.\ngood: Short.");
  await expect(room.post("Di", "CRITIQUE · draft 1\nMUST-FIX: State the pricing.")).rejects.toThrow(/missing_good/);
  await room.post("Di", "CRITIQUE · draft 1\nMUST-FIX: State the pricing.\nGOOD: Clear.");
  await room.post("Ada", "NUDGE");
  await room.post("Ada", "CLOSE · round 1");
  await room.post("Bo", "DRAFT 2\nTook Cy: added.\nDeclined Di: it is not public.\n\n# Plan\n\nRoll back if it fails.");
  await room.post("Di", "CRITIQUE · draft 2\nMUST-FIX: Name an owner.\nGOOD: Clear.");
  await room.post("Ada", "REMOVE · Ev · gone away");
  await room.post("Ada", "STOP");
  return room;
}

test("the audit says who flagged what, what was declined and why, and exports a record that verifies", async ({
  server,
  open,
}) => {
  const room = await auditedRoom(server);
  const ada = await open(room.link("Ada"), t.PHONE);
  await t.fromMenu(ada, "Audit and exports");
  const part = (name) => ada.getByRole("region", { name, exact: true });
  const items = part("MUST-FIXes").getByRole("article");
  await expect(items).toHaveCount(3);
  await expect(ada.getByRole("img", { name: /Round 1: Taken 1, Declined 1/ })).toBeVisible();
  await items.first().getByText("What changed from draft 1 to draft 2").click();
  await expect(items.first().locator("ins").first()).toContainText("Roll");
  await t.expectAccessible(ada);

  await ada.getByRole("combobox", { name: "Critic" }).selectOption("Di");
  await expect(items).toHaveText([/pricing/, /owner/]);
  await ada.getByRole("combobox", { name: "Status" }).selectOption("Declined");
  await expect(items).toHaveText([/Di.*State the pricing.*Declined.*it is not public/]);
  await ada.getByRole("combobox", { name: "Round" }).selectOption("2");
  await expect(items).toHaveCount(0);

  await expect(part("Rounds").getByRole("row").nth(1).getByRole("cell")).toHaveText([
    "1",
    "1",
    "–",
    "Cy and Di",
    "Ev",
    "–",
  ]);
  await expect(part("Seats").getByRole("row", { name: /^Ev/ })).toContainText(
    /issued to the convener.*Removed gone away/,
  );
  await expect(part("Refused posts").getByRole("listitem")).toHaveText([/Di.*missing_good/]);

  const files = {};
  for (const format of ["html", "md", "csv", "txt", "jsonl"]) {
    const [saved] = await Promise.all([
      ada.waitForEvent("download"),
      button(ada, new RegExp(`\\.${format}\\)`)).click(),
    ]);
    files[format] = await saved.path();
    expect(readFileSync(files[format], "utf8")).toContain("State the pricing.");
  }
  const head = (await ada.getByText("critroom verify FILE").textContent()).split(" ").at(-1);
  expect(head).toBe((await room.entries()).at(-1).hash);
  execFileSync(CRITROOM, ["verify", files.jsonl, "--head", head]);
});

test("a search leads to the entry, and the convener sees it as it was sent", async ({ server, open }) => {
  const { page: ada, token } = await t.signIn(server, open);
  const room = await auditedRoom(server, token);
  await ada.getByRole("searchbox").fill("rollback");
  await ada.keyboard.press("Enter");
  await expect(ada.locator("mark").first()).toHaveText(/rollback/i);
  await t.expectAccessible(ada);
  await ada.getByRole("listitem").filter({ hasText: "Cy · critique" }).getByRole("link").click();
  const found = ada.locator(".entry:focus");
  await expect(found).toContainText("Add a rollback.");
  await found.getByText("As sent").click();
  await expect(ada.getByRole("log")).toContainText("Here you are:");

  const di = await open(room.link("Di"));
  await expect(di.getByRole("log")).toContainText("Add a rollback.");
  await expect(di.getByRole("article").filter({ hasText: "Add a rollback." }).getByText("As sent")).toHaveCount(0);
});

test("a long record opens at its end, and stays put while the reader is further up", async ({ server, open }) => {
  const room = await server.convene(t.CAST);
  await Promise.all(Array.from({ length: 130 }, (_, index) => room.post("Ada", `message ${index}`)));
  await room.post("Ada", "the last one");
  const cy = await open(room.link("Cy"));
  await expect(cy.getByText("the last one")).toBeInViewport();
  await button(cy, /Show earlier/).click();
  await expect(cy.locator(".entry")).toHaveCount(132);
  await room.post("Ada", "a new one");
  await expect(button(cy, /New entries/)).toBeVisible();
  await expect(cy.getByText("a new one")).not.toBeInViewport();
  await button(cy, /New entries/).click();
  await expect(cy.getByText("a new one")).toBeInViewport();
});
