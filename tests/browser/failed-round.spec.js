// A loop's failed rounds: the verdict that fails one, the ruling and the bridge that follow, and the scorecard.
import * as t from "./fixtures.js";

const { test, expect, banner, box, button, choose, confirm, dialog, loop, pane } = t;
const RUBRIC = [
  { name: "Warmth", asks: "Is it kind?" },
  { name: "Security", asks: "Is it safe?" },
];

test("a finding is never lost from a verdict, and a security fault is a blocker that bars Accept", async ({
  server,
  open,
}) => {
  const cast = { Ada: "convener", Bo: "creator", Cy: "critic", Kit: "checker" };
  const room = await server.convene(cast, loop({ preset: "panel", rubric: RUBRIC, evidence: ["tests"] }));
  await room.post("Bo", t.DRAFT);
  await room.post("Kit", "EVIDENCE · draft 1 · tests · FAIL\nOne failed.");
  await room.post("Bo", "DRAFT 2\n\nDeploy with the key abc.");
  await room.post("Kit", "EVIDENCE · draft 2 · tests · PASS");
  const page = await open(room.link("Cy"));
  await t.addRows(page, "a finding", [{}, { Severity: "Blocker" }]);
  await box(page, "What you inspected").fill("Read it.");
  await box(page, /^Score/).fill("90");
  await choose(page, "Verdict", "Pass");
  await button(page, "Preview verdict").click();
  await expect(box(page, "Fault and fix").last()).toHaveAccessibleDescription(/no words yet/);

  await box(page, "Fault and fix").last().fill("Take the key out.");
  await page.getByLabel("Severity").last().selectOption("Major");
  await button(page, "Preview verdict").click();
  await expect(dialog(page)).toContainText(/PASS · 90.*ship without the changes/s);
  await confirm(page, "Keep editing");
  await page.getByRole("checkbox", { name: "Security" }).last().check();
  await expect(page.getByLabel("Severity").last()).toHaveValue("blocker");
  await button(page, "Preview verdict").click();
  await expect(dialog(page).getByRole("article")).toContainText(/FAIL · 90.*Blocker\s*SECURITY/s);
  await confirm(page, "Post verdict");
  await expect(banner(page)).toContainText("Waiting for Ada");

  await page.goto(room.link("Ada"));
  await expect(await pane(page, "Your turn")).toContainText("You cannot accept this draft: a security fault stands");
  await room.post("Ada", "RULING · continue · The key must go.");
  await page.goto(room.link("Bo"));
  await expect(await pane(page, "Your turn")).toContainText(/ruling.*The key must go\./s);
  await room.post("Bo", "DISPUTE · The key is a dummy.");
  await room.post("Ada", "RULING · continue · Dummies get copied.");
  const scorecard = await pane(page, "Scorecard");
  await expect(scorecard.getByRole("img")).toHaveAccessibleName(/Round 1: no critic asked\. Round 2: Failed 90/);
  await expect(scorecard.getByRole("article").last()).toContainText(
    /security blocker.*The key must go.*Bo disputes a requirement: The key is a dummy.*Dummies get copied/s,
  );
  await expect(await pane(page, "Your turn")).toContainText(/ruling.*Dummies get copied/s);
  await room.post("Bo", "DRAFT 3\n\nDeploy.");
  await room.post("Kit", "LEAVING · checker");
  await expect(banner(page).getByRole("heading")).toHaveText("Waiting for a checker");
});

test("the bridge starts from all that its own round found, with the places", async ({ server, open }) => {
  const cast = { Ada: "convener", Bo: "creator", Cy: "critic", Kit: "checker" };
  const room = await server.convene(cast, loop({ rubric: RUBRIC, evidence: ["tests"], bridge: "convener" }));
  await room.post("Bo", t.DRAFT);
  await room.post("Kit", "EVIDENCE · draft 1 · tests · PASS");
  const page = await open(room.link("Cy"));
  await choose(page, "Warmth", "Fail");
  await box(page, "Reason for Warmth").fill("It is curt.");
  await choose(page, "Security", "Pass");
  await choose(page, "Verdict", "Fail");
  await box(page, /^Required improvements/).fill("- SECURITY: Hide the key.\nSecurity: Name the threat.");
  await button(page, "Preview verdict").click();
  await expect(dialog(page).getByRole("listitem").filter({ hasText: "Hide" })).toHaveText(/^Blocker\s*SECURITY/);
  await expect(dialog(page).getByRole("listitem").filter({ hasText: "threat" })).toHaveText(/^Major/);
  await confirm(page, "Keep editing");
  await box(page, /^Required improvements/).fill("[title] Say please.\n[end] Say please.");
  await button(page, "Preview verdict").click();
  await confirm(page, "Post verdict");
  await expect(banner(page)).toContainText("Waiting for Ada");

  await page.goto(room.link("Ada"));
  await expect(await pane(page, "Your turn")).toContainText(/FAIL\s*Warmth: It is curt/);
  await button(page, "Start from the findings").click();
  await expect(box(page, /^Directives/)).toHaveValue("[title] Say please.\n[end] Say please.");
  await button(page, "Send to the creator").click();
  await expect(banner(page)).toContainText("Waiting for Bo");
  await room.post("Bo", "DRAFT 2\n\nPlease deploy.");
  await room.post("Kit", "EVIDENCE · draft 2 · tests · FAIL\nOne failed:\ntest_refund");
  await button(page, "Start from the findings").click();
  await expect(box(page, /^Directives/)).toHaveValue("The check tests failed: One failed:\n  test_refund");
  await button(page, "Send to the creator").click();
  await expect(banner(page)).toContainText("Waiting for Bo");
  expect((await room.entries()).at(-1).data.directives).toEqual(["The check tests failed: One failed:\ntest_refund"]);
  await room.post("Ada", "Like this?\n```js\nrefund();\n  log();\n```");
  const code = (await pane(page, "Conversation")).locator("code.block");
  await expect(code).toHaveJSProperty("textContent", "refund();\n  log();");
});

test("the bridge chooses which parts go back, and asks before carrying one over past a security fault", async ({
  server,
  open,
}) => {
  const parts = ["facts", "advice"].map((name) => ({ name, creator: "Bo" }));
  const rubric = [{ name: "Use", asks: "Can it be acted on?", part: "advice" }];
  const room = await server.convene(
    { Ada: "convener", Bo: "creator", Cy: "critic" },
    loop({ rubric, parts, bridge: "convener" }),
  );
  await room.post("Bo", "DRAFT 1 · facts\n\nThe key is abc.");
  await room.post("Bo", "DRAFT 1 · advice\n\nBuy now.");
  await room.post(
    "Cy",
    "VERDICT: FAIL\nCRITERION SCORES:\n- Use: FAIL — what?\nREQUIRED IMPROVEMENTS:\n- SECURITY: Hide the key.",
  );
  await room.post("Ada", "RULING · continue");
  const ada = await open(room.link("Ada"), t.PHONE);
  const part = (name) => ada.getByRole("checkbox", { name });
  await button(ada, "Start from the findings").click();
  await expect(part("facts")).toBeChecked();
  await part("facts").uncheck();
  await part("advice").uncheck();
  await button(ada, "Send to the creator").click();
  await expect(ada.getByRole("alert")).toContainText("at least one part");
  await part("facts").check();
  await button(ada, "Send to the creator").click();
  await expect(dialog(ada)).toContainText("security fault, and advice would carry over");
  await confirm(ada, "Send anyway");
  await expect(ada.getByRole("log")).toContainText("To redo: facts");
});
