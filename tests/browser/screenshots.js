// Makes the pictures in docs/images from a real room: `npm run screenshots`.
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { ROOT, Server, example, launchOptions } from "./programs.js";

const critique = (draft, fields) => [`CRITIQUE · draft ${draft}`, ...fields].join("\n");

async function stageRoom(server) {
  const cast = { Ada: "convener", Bo: "creator", Cy: "critic", Dina: "critic", Reviewer: "critic agent" };
  const settings = { brief: "Could someone who has never seen this follow it at six in the morning?" };
  const room = await server.convene(cast, { title: "Orders database cutover", settings });
  await room.post("Bo", `DRAFT 1: runbook.md\n\n${example("runbook.md")}`);
  await room.post(
    "Cy",
    critique(1, [
      "MUST-FIX: Keep a way back before anything is deleted.",
      'AT: "Delete the old cluster."',
      "GOOD: Short, numbered steps.",
    ]),
  );
  await room.post(
    "Dina",
    critique(1, ["MUST-FIX: Name the person who decides.", "GOOD: It says what customers will see."]),
  );
  await room.post("Reviewer", "CRITIQUE · draft 1 · PASS");
  const note = "Took Cy: the old cluster now follows the new one for a week.\nTook Dina: Priya decides.";
  await room.post("Bo", `DRAFT 2: runbook.md\n${note}\n\n${example("runbook-2.md")}`);
  await room.post(
    "Reviewer",
    critique(2, [
      "MUST-FIX: Say what to do if the lag never reaches zero, since checkout is paused by then.",
      'AT: "Wait until the replication lag is zero"',
      "SUGGEST: link the lag dashboard",
      "GOOD: The rollback has a clear trigger.",
    ]),
  );
  await room.post("Dina", "CRITIQUE · draft 2 · PASS\nGOOD: I could run this myself now.");
  return room;
}

const server = await Server.start();
const browser = await chromium.launch(launchOptions());
try {
  const room = await stageRoom(server);
  const open = async (name, options) => {
    const page = await browser.newPage({ locale: "en-GB", deviceScaleFactor: 2, ...options });
    await page.goto(room.link(name));
    await page.locator("mark").first().waitFor();
    return page;
  };
  const save = (page, name) => page.screenshot({ path: join(ROOT, "docs/images", name) });

  const phone = await open("Cy", { viewport: { width: 375, height: 812 }, isMobile: true, hasTouch: true });
  await phone.getByRole("button", { name: "Write your critique" }).tap();
  await phone.getByRole("textbox", { name: /^MUST-FIX/ }).fill("Say when the old cluster may finally be deleted.");
  await phone.getByRole("textbox", { name: /^AT/ }).fill("follows the new one for seven days");
  await phone.getByRole("textbox", { name: /^GOOD/ }).fill("There is a way back now.");
  await phone.getByRole("heading", { level: 1 }).focus();
  await phone.locator("turn-pane .scroll").evaluate((pane) => pane.scrollTo(0, 0));
  await save(phone, "phone.png");

  await open("Dina");
  const desktop = await open("Cy", { viewport: { width: 1360, height: 880 } });
  await desktop.getByRole("button", { name: "Conversation" }).click();
  await desktop.mouse.move(0, 0);
  await save(desktop, "room.png");
} finally {
  await browser.close();
  await server.stop();
}
