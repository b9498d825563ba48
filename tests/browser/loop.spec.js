// The critic loop's presets, from convening to SHIP or NO-SHIP.
import * as t from "./fixtures.js";

const { test, expect, addRows, banner, box, button, choose, confirm, dialog, loop, pane } = t;
const graded = (word, score, major = "") =>
  `## Verdict: ${word}\n## Score: ${score}\n## Major\n${major}\n## Evidence checked\nRead it.`;

async function postVerdict(page) {
  await button(page, "Preview verdict").click();
  await confirm(page, "Post verdict");
}

test("a panel goes from a failed round to SHIP", async ({ server, open }) => {
  const { page: ada } = await t.signIn(server, open);
  await ada.getByRole("link", { name: "Convene a room" }).click();
  await ada.getByLabel("Title").fill("Launch copy");
  await addRows(
    ada,
    "a member",
    ["Cy", "Di", "Ev"].map((name) => ({ "Member’s name": name })),
  );
  await ada.getByRole("radio", { name: /^Panel/ }).check();
  await button(ada, "Convene").click();
  await expect(ada.locator("[data-field=rubric] + .refusal")).toContainText(/rubric/);
  await button(ada, "Copy").click();
  await addRows(ada, "a criterion", [{ Criterion: "Price", "What it asks": "Does it name one?" }]);
  await t.expectAccessible(ada);
  await button(ada, "Convene").click();
  const link = (name) => ada.getByLabel(`Link for ${name}`).inputValue();
  const seats = await Promise.all(
    ["Di", "Ev"].map(async (name) => new URLSearchParams((await link(name)).split("#")[1])),
  );
  const others = (text) =>
    Promise.all(
      seats.map((seat) => server.api("POST", `/rooms/${seat.get("room")}/entries`, seat.get("seat"), { text })),
    );
  const cy = await open(await link("Cy"), t.PHONE);
  await confirm(ada, "Done");
  await box(ada, "Text of the draft").fill("The best tool in the world.");
  await button(ada, "Post draft 1").click();

  await button(cy, "Give your verdict").click();
  await cy.getByText("The rubric", { exact: true }).click();
  await expect(await pane(cy, "Your turn")).toContainText(/Your lens.*Price: Does it name one/s);
  await addRows(cy, "a finding", [
    { Severity: "Blocker", Where: "line 1", "Fault and fix": "Drop the invented claim." },
  ]);
  await box(cy, "What you inspected").fill("Read it twice.");
  await box(cy, /^Score/).fill("90");
  await choose(cy, "Verdict", "Pass");
  await t.expectAccessible(cy);
  await button(cy, "Preview verdict").click();
  await expect(dialog(cy).getByRole("article")).toContainText("FAIL · 90");
  await confirm(cy, "Post verdict");
  await others(graded("FAIL", 60, "1. [end] Name the price."));

  await expect(banner(ada)).toContainText("write draft 2");
  await expect((await pane(ada, "Your turn")).getByRole("listitem")).toHaveText([/invented claim/, /Name the price/]);
  await box(ada, "Text of the draft").fill("A review tool, for ten dollars.");
  await button(ada, "Post draft 2").click();
  await expect(banner(cy)).toContainText("judge draft 2");
  await others(graded("PASS", 88));
  await box(await pane(cy, "Your turn"), "What you inspected").fill("Read it again.");
  await box(cy, /^Score/).fill("95");
  await choose(cy, "Verdict", "Pass");
  await postVerdict(cy);

  await expect(banner(ada).getByRole("heading")).toHaveText("SHIP");
  const scorecard = await pane(ada, "Scorecard");
  await expect(scorecard.getByRole("img")).toHaveAccessibleName(/Round 1: Failed 60. Round 2: Passed 88/);
  await expect(scorecard.getByRole("article")).toHaveText([/Failed.*1 blocker.*Asked for/, /Passed.*3 of 3 critics/]);
  await t.expectAccessible(ada);
  await ada.getByRole("link", { name: "Audit", exact: true }).click();
  await ada.getByRole("combobox", { name: "Status" }).selectOption("Blocker");
  await expect(ada.getByRole("region", { name: "Findings" }).getByRole("article")).toHaveText([
    /Cy.*line 1 Drop the invented/,
  ]);
});

test("a hidden rubric reaches the creator only as the convener's directives, and a dispute gets a ruling", async ({
  server,
  open,
}) => {
  const rubric = [
    { name: "Warmth", asks: "Is it kind?" },
    { name: "Length", asks: "Is it short?" },
  ];
  const room = await server.convene(
    { Ada: "convener", Bo: "creator", Cy: "critic" },
    loop({ rubric, bridge: "convener" }),
  );
  await room.post("Bo", t.DRAFT);
  const [ada, bo, cy] = await Promise.all(["Ada", "Bo", "Cy"].map((name) => open(room.link(name))));
  await choose(cy, "Warmth", "Fail");
  await box(cy, "Reason for Warmth").fill("It is curt.");
  await choose(cy, "Verdict", "Fail");
  await box(cy, /^Required improvements/).fill("Say please.");
  await button(cy, "Preview verdict").click();
  await expect(cy.getByRole("radiogroup", { name: "Length" }).locator(":focus")).toHaveAccessibleDescription(
    /Choose Pass or Fail/,
  );
  await choose(cy, "Length", "Pass");
  await t.expectAccessible(cy);
  await postVerdict(cy);

  await button(ada, "Start from the findings").click();
  await expect(box(ada, /^Directives/)).toHaveValue("Say please.");
  await box(ada, /^Directives/).fill("Ask, and do not order.");
  await button(ada, "Send to the creator").click();
  await expect(await pane(bo, "Your turn")).toContainText("Ask, and do not order.");
  await expect(bo.locator("body")).not.toContainText(/Warmth|curt|Say please/);

  await button(bo, "Dispute").click();
  await box(dialog(bo), /requirement/).fill("A runbook gives orders.");
  await confirm(bo, "Dispute");
  await expect(await pane(ada, "Your turn")).toContainText("A runbook gives orders.");
  await ada.getByRole("radio", { name: /^Accept/ }).check();
  await box(ada, "Why").fill("Bo is right.");
  await t.expectAccessible(ada);
  await button(ada, "Post the ruling").click();
  await expect(banner(bo).getByRole("heading")).toHaveText("NO-SHIP: ended by ruling");
  await expect(await pane(ada, "Scorecard")).toContainText(/Quality summary.*FAIL\s*Warmth: It is curt/);
});

test("parts are posted one by one, checked, and decided in the room's own words", async ({ server, open }) => {
  const { page: ada } = await t.signIn(server, open, t.PHONE);
  await ada.getByRole("link", { name: "Convene a room" }).click();
  await ada.getByLabel("Title").fill("Report");
  await ada.getByLabel("Your name in the room").fill("Ada");
  await addRows(ada, "a member", [{ "Member’s name": "Cy" }, { "Member’s name": "Kit", Role: "Checker" }]);
  await ada.getByRole("radio", { name: /^Decision/ }).check();
  await ada.getByLabel("Word for passing").fill("ready");
  await ada.getByLabel("Word for sending back").fill("again");
  await ada.getByText("More settings").click();
  await ada.getByLabel("Checks before critics").fill("links\nspelling");
  await addRows(ada, "a part", [
    { Part: "facts", "Its creator": "Ada" },
    { Part: "summary", "Its creator": "Ada", "Comes after": "facts" },
  ]);
  await button(ada, "Convene").click();
  const [cy, kit] = await Promise.all(
    ["Cy", "Kit"].map(async (name) => open(await ada.getByLabel(`Link for ${name}`).inputValue())),
  );
  await confirm(ada, "Done");

  for (const part of ["facts", "summary"]) {
    await expect(await pane(ada, "Your turn")).toContainText(`Draft 1 · ${part}`);
    await box(ada, "Text of the draft").fill(`The ${part}.`);
    await button(ada, "Post this part").click();
  }
  await kit.getByLabel("What to post now").selectOption("spelling");
  for (const check of ["spelling", "links"]) {
    await expect(kit.getByRole("heading", { name: `Check: ${check}` })).toBeVisible();
    await choose(kit, "Result", "Pass");
    await button(kit, "Post the result").click();
  }
  await expect(cy.locator(".prose p")).toHaveText(["The facts.", "The summary."]);
  await choose(cy, "Decision", "ready");
  await postVerdict(cy);
  await expect(banner(ada).getByRole("heading")).toHaveText("SHIP");

  await button(ada, "Convene again").click();
  await ada.getByLabel("Use another kind of review").check();
  await ada.getByRole("radio", { name: /^Critique circle/ }).check();
  await confirm(ada, "Convene");
  await expect(cy.getByRole("log")).toContainText("Run 2Critique circle convened.");
});
