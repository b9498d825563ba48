// The forms that make a room and set its rules send what they show, once, and speak in their own labels.
import * as t from "./fixtures.js";

const { test, expect, banner, box, button, confirm, dialog, fromMenu } = t;
const settingsOf = async (room) => (await room.call("Ada", "GET", "")).settings;
const kind = (page, name) => page.getByRole("radio", { name: new RegExp(`^${name}`) }).check();
const toConvene = (page) => page.getByRole("link", { name: "Convene a room" }).click();

test("what was cancelled is not applied later, and a blank round limit is what it says", async ({ server, open }) => {
  const ada = await open();
  for (const [pattern, settings, rounds] of [
    ["critique-circle", {}, 5],
    ["critic-loop", { rubric: "copy" }, 3],
  ]) {
    const room = await server.convene(t.CAST, { pattern, title: pattern, settings: { ...settings, max_rounds: 7 } });
    await ada.goto(room.link("Ada"));
    await expect(ada.getByRole("heading", { level: 1 })).toHaveText(pattern);
    for (const leave of [() => confirm(ada, "Cancel"), () => ada.keyboard.press("Escape")]) {
      await fromMenu(ada, "Change settings");
      await expect(ada.getByLabel("Most rounds")).toHaveValue("7");
      await ada.getByLabel("Most rounds").fill("1");
      await leave();
    }
    await fromMenu(ada, "Change settings");
    await ada.getByLabel("Brief").fill("Look at the dates.");
    await confirm(ada, "Save");
    expect(await settingsOf(room)).toMatchObject({ max_rounds: 7, brief: "Look at the dates." });

    await fromMenu(ada, "Change settings");
    await ada.getByLabel("Most rounds").fill("");
    await expect(ada.getByLabel("Most rounds")).toHaveAttribute("placeholder", `Default: ${rounds}`);
    await ada.getByLabel("Minutes for a round").fill("0.001");
    await button(ada, "Save").click();
    await expect(ada.getByLabel("Minutes for a round")).toHaveAccessibleDescription(/^“Minutes for a round” cannot/);
    await ada.getByLabel("Minutes for a round").fill("");
    await confirm(ada, "Save");
    expect((await settingsOf(room)).max_rounds).toBe(rounds);
  }
});

test("convening again changes only what was changed", async ({ server, open }) => {
  const settings = {
    preset: "panel",
    vote: "all",
    rubric: [{ name: "Tone", asks: "Is it kind?", blocker: true }],
    lenses: { Cy: "The sums" },
    evidence: ["links"],
    sensitive: true,
    min_score: 70,
    turn_timeout_s: 100,
    budget: { seconds: 4000 },
    brief: "For the board.",
    artifact: "plan.md",
  };
  const room = await server.convene(t.CAST, { pattern: "critic-loop", settings });
  const before = await settingsOf(room);
  const ada = await open(room.link("Ada"), t.PHONE);
  async function again(change) {
    await room.post("Ada", "STOP");
    await button(ada, "Convene again").click();
    await ada.getByLabel("Use another kind of review").check();
    await ada.getByText("More settings").click();
    await change();
    await confirm(ada, "Convene");
    await expect(banner(ada)).toContainText("Waiting for Bo");
    return settingsOf(room);
  }
  const longer = await again(async () => {
    await expect(ada.getByLabel("Criterion", { exact: true })).toHaveValue("Tone");
    await ada.getByLabel("Most rounds").fill("6");
  });
  expect(longer).toEqual({ ...before, max_rounds: 6 });
  const shared = { max_rounds: 6, blind: true, turn_timeout_s: 100, brief: "For the board.", artifact: "plan.md" };
  const circle = await again(() => kind(ada, "Critique circle"));
  expect(circle).toMatchObject(shared);
  expect(await again(() => ada.getByLabel("Let everyone chat").check())).toEqual({ ...circle, chat: "always" });
});

test("the convene form offers only what works, and says when a rubric is not hidden", async ({ server, open }) => {
  const { page: ada } = await t.signIn(server, open);
  await toConvene(ada);
  await ada.getByLabel("Title").fill("Launch copy");
  await kind(ada, "Evidence");
  await ada.getByText("More settings").click();
  await expect(ada.getByLabel("Sources needed")).toBeHidden();
  await button(ada, "Add a criterion").click();
  await ada.getByLabel("Criterion", { exact: true }).fill("Tone");
  await ada.keyboard.press("Enter");
  await expect(ada.getByLabel("Sources needed")).toBeVisible();
  await button(ada, "Add a part").click();
  await ada.getByLabel("Part", { exact: true }).fill("facts");
  const perCriterion = [ada.getByLabel("Part to redo"), ada.getByLabel("Blocker", { exact: true })];
  for (const each of perCriterion) await expect(each).toBeVisible();
  await ada.getByLabel("Part to redo").fill("facts");
  await kind(ada, "Panel");
  for (const each of perCriterion) await expect(each).toBeHidden();
  await ada.getByLabel("Part", { exact: true }).fill("");

  await kind(ada, "Hidden rubric");
  const caution = ada.getByText("will read the rubric and every verdict");
  await expect(caution).toBeVisible();
  await t.expectAccessible(ada);
  await button(ada, "Have someone else write").click();
  await ada.keyboard.type("Bo");
  await expect(caution).toBeHidden();
  await button(ada, "Convene").click();
  await expect(ada.getByLabel("What it asks")).toHaveAccessibleDescription(/“What it asks” is blank/);
  await ada.getByLabel("What it asks").fill("Is it kind?");
  await ada.getByLabel("Besides convening").selectOption("write the drafts");
  await button(ada, "Convene").click();
  await expect(ada.getByLabel("Besides convening")).toHaveAccessibleDescription(/Only one member writes/);
  await ada.getByLabel("Besides convening").selectOption("only keep time");
  await button(ada, "Convene").click();
  await expect(ada.getByLabel("Link for Bo")).toBeVisible();
  await expect(banner(ada)).toContainText("Waiting for Bo");
});

test("an unsent convene form is its own account's, and goes with Cancel", async ({ server, open }) => {
  const { page, token } = await t.signIn(server, open);
  await toConvene(page);
  await page.getByLabel("Title").fill("Layoffs");
  const other = await server.api("POST", "/accounts", null, { name: "next one", password: "another password" });
  const tab = await open(server.url, page);
  const become = (next) => tab.evaluate((each) => localStorage.setItem("critroom/account", JSON.stringify(each)), next);
  await become(other.token);
  await expect(box(page, "Your name in the room")).toHaveValue("next one");
  await expect(page.getByLabel("Title")).toHaveValue("");
  await become(token);
  await expect(page.getByLabel("Title")).toHaveValue("Layoffs");
  await page.getByRole("link", { name: "Cancel" }).click();
  await toConvene(page);
  await expect(page.getByLabel("Title")).toHaveValue("");
});

test("a retry after a lost answer makes no second room, and is not refused as done", async ({ server, open }) => {
  const { page: ada, token } = await t.signIn(server, open);
  const titles = async () => (await server.api("GET", "/rooms", token)).rooms.map(({ title }) => title).sort();
  async function loseAnswer(address, pressed) {
    await ada.route(address, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await pressed.click();
    await expect(ada.getByRole("alert")).toContainText("cannot be reached");
  }
  await toConvene(ada);
  await ada.getByLabel("Title").fill("First");
  await loseAnswer("**/rooms", button(ada, "Convene"));
  await ada.getByLabel("Title").fill("Second");
  await button(ada, "Convene").click();
  await expect(ada.getByRole("alert")).toContainText("Your earlier try did make a room");
  expect(await titles()).toEqual(["First"]);
  await loseAnswer("**/rooms", button(ada, "Convene"));
  await ada.reload();
  await button(ada, "Convene").click();
  await confirm(ada, "Done");
  expect(await titles()).toEqual(["First", "Second"]);

  await fromMenu(ada, "Stop the run");
  await loseAnswer("**/entries", button(dialog(ada), "Stop the run"));
  await confirm(ada, "Stop the run");
});

test("handing a hidden rubric's room to its writer is warned of, also with no popovers", async ({ server, open }) => {
  const room = await server.convene(t.CAST, { pattern: "critic-loop", settings: { rubric: "copy" } });
  const ada = await open();
  await ada.addInitScript(() => delete HTMLElement.prototype.popover);
  await ada.goto(room.link("Ada"));
  await button(await t.pane(ada, "People"), "Manage Bo").click();
  await confirm(ada, "Hand the room over");
  await expect(dialog(ada)).toContainText("Bo will read the rubric and every verdict");
  await confirm(ada, "Cancel");
  await button(ada, "Room menu").click();
  await confirm(ada, "Change settings");
  await expect(ada.getByLabel("Most rounds")).toHaveValue("3");
});
