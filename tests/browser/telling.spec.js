// The page says what will happen and what did: in the banner, the ending, the audit and refusals.
import * as t from "./fixtures.js";

const { test, expect, banner, box, button, confirm, dialog } = t;
const mustFix = (draft, words) => `CRITIQUE · draft ${draft}\nMUST-FIX: ${words}\nGOOD: Short.`;

test("the banner tells of a blind round, of sitting out and of coming late, and the audit of a round cut short", async ({
  server,
  open,
}) => {
  const room = await server.convene({ ...t.CAST, Ev: "", Maximiliana: "critic" }, { settings: { blind: true } });
  await room.post("Bo", t.DRAFT);
  await room.post("Ada", "CAST · critic · Ev");
  const page = await open(room.link("Cy"), t.PHONE);
  await expect(banner(page)).toContainText("The round is blind");
  await room.post("Cy", "ABSTAIN");
  await room.post("Maximiliana", "ABSTAIN");
  await expect(banner(page)).toContainText("You sat this round out. 0 of 3 answered draft 1 so far, and 2 sat out.");
  await page.goto(room.link("Ev"));
  await expect(banner(page)).toContainText("You came after this round began");

  await room.post("Ada", "STOP");
  await t.fromMenu(page, "Audit and exports");
  const rounds = page.getByRole("group", { name: "Who answered each round" });
  await expect(rounds.getByRole("cell")).toHaveText(["1 (cut short)", "1", "–", "–", "Cy and Maximiliana", "–"]);
  for (const table of await page.locator(".table").all()) {
    expect(await table.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
  }
});

test("removing the last awaited critic warns that it ends the run, and the ending names them", async ({
  server,
  open,
}) => {
  const room = await server.convene(t.CAST);
  await room.post("Bo", t.DRAFT);
  const ada = await open(room.link("Ada"));
  await button(await t.pane(ada, "People"), "Manage Di").click();
  await button(ada, "Remove from the room").click();
  await expect(dialog(ada)).toContainText("Their link stops working");
  await expect(dialog(ada)).not.toContainText("closes at once");
  await room.post("Cy", "CRITIQUE · draft 1 · PASS");
  await expect(dialog(ada)).toContainText(/Di is the last critic awaited.*ends the run, without approval/);
  await confirm(ada, "Remove");
  await expect(banner(ada)).toContainText(/not approved.*Di was dropped from round 1/);
});

test("FINAL says what it leaves out, and the banner who objected to it", async ({ server, open }) => {
  const room = await server.convene({ Ada: "convener", Bo: "creator", Cy: "critic" });
  await room.post("Bo", t.DRAFT);
  await room.post("Cy", mustFix(1, "Add a rollback."));
  await room.post("Bo", "DRAFT 2\nTook Cy: added.\n\nRoll back if it fails.");
  await room.post("Cy", mustFix(2, "Name an owner."));
  const bo = await open(room.link("Bo"));
  await bo.getByRole("radio", { name: "Declined" }).check();
  await button(bo, "Call FINAL").click();
  await expect(dialog(bo)).toContainText("one last round");
  await expect(dialog(bo)).not.toContainText("leaves out");
  await confirm(bo, "Cancel");
  await box(bo, "Text of the draft").fill("Roll back if it fails. Bo owns it.");
  await button(bo, "Call FINAL").click();
  await expect(dialog(bo)).toContainText("FINAL leaves out the changes in your editor");
  await button(dialog(bo), "Call FINAL").click();
  await expect(banner(bo)).toContainText("FINAL names draft 2");
  await room.post("Cy", mustFix(2, "Say who is paged."));
  await expect(banner(bo)).toContainText("Cy objected to FINAL on draft 2.");
});

test("a refusal uses its form's labels, and marks the visible field at fault", async ({ server, open }) => {
  const { page: ada } = await t.signIn(server, open);
  await ada.getByRole("link", { name: "Convene a room" }).click();
  const refused = async (field, words) => {
    await button(ada, "Convene").click();
    await expect(field).toHaveAccessibleDescription(words);
    await expect(field).toBeFocused();
    await expect(ada.getByRole("alert")).not.toContainText(/\w_\w|u32|null|·|[{[]/);
  };
  const row = (label, index) => ada.getByLabel(label, { exact: true }).nth(index);
  await refused(ada.getByLabel("Title"), /“Title” is blank/);
  await ada.getByLabel("Title").fill("Copy");
  await ada.getByLabel("Your name in the room").fill("A@a");
  await t.addRows(ada, "a member", [{ "Member’s name": "Cy" }, { "Member’s name": "Bo", Role: "Creator" }]);
  await refused(ada.getByLabel("Your name in the room"), /cannot hold '@'/);
  await ada.getByLabel("Your name in the room").fill("Ada");
  await refused(ada.getByLabel("Besides convening"), /Only one member writes/);
  await row("Role", 1).selectOption("Critic");
  await row("Member’s name", 1).fill("cy");
  await refused(row("Member’s name", 1), /is taken/);
  await row("Member’s name", 1).fill("Di");

  await ada.getByText("More settings").click();
  await ada.getByLabel("Minutes for a round").fill("-1");
  await ada.getByText("More settings").click();
  await refused(ada.getByLabel("Minutes for a round"), /“Minutes for a round” cannot be/);
  await ada.getByLabel("Minutes for a round").clear();
  await ada.getByRole("radio", { name: /^Panel/ }).check();
  await t.addRows(ada, "a criterion", [{ Criterion: "Price", "What it asks": "Is it named?" }, { Criterion: "Tone" }]);
  await refused(row("What it asks", 1), /“What it asks” is blank/);
  await row("What it asks", 1).fill("Is it kind?");
  await ada.getByLabel("Checks before critics").fill("links\nlinks");
  await refused(ada.getByLabel("Checks before critics"), /“Checks before critics are asked” has "links" twice/);
});
