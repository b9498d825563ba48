// Invites, links and sign-ins open what they say they open, and a page that is shut out says why.
import * as t from "./fixtures.js";

const { test, expect, banner, box, button, confirm, dialog, fromMenu, pane } = t;
const main = (page) => page.getByRole("main");

async function manage(page, name, choice) {
  await button(await pane(page, "People"), `Manage ${name}`).click();
  await confirm(page, choice);
}

test("an invite leads back to the seat that it gave, and ends with the critic who is removed", async ({
  server,
  open,
}) => {
  const room = await server.convene({ Ada: "convener", Bo: "creator" });
  const invite = async (uses) => (await room.call("Ada", "POST", "/invites", { role: "critic", uses })).link;
  const [single, group] = [await invite(1), await invite(10)];
  const cy = await open(single, t.PHONE);
  await cy.getByLabel("Your name").fill("Cy ");
  await button(cy, "Take your seat").click();
  await expect(banner(cy)).toContainText("Waiting for Bo");
  for (const link of [single, group]) {
    await cy.goto(link);
    await expect(cy.getByLabel("Your name")).toBeHidden();
    await cy.getByRole("link", { name: "Continue as Cy" }).click();
    await expect(banner(cy)).toContainText("Waiting for Bo");
  }

  const ada = await open(group);
  await ada.getByLabel("Your name").fill("cy");
  await button(ada, "Take your seat").click();
  await expect(ada.getByLabel("Your name")).toHaveAccessibleDescription(/If that is you, go back to the browser/);
  await ada.goto(room.link("Ada"));
  await manage(ada, "Cy", "Remove from the room");
  await expect(ada.getByLabel("Also end the open invite")).toBeChecked();
  await confirm(ada, "Remove");
  await cy.goto(group);
  await expect(main(cy)).toContainText("This invite no longer works");
});

test("invites are listed and ended, and a creator's promises one seat", async ({ server, open }) => {
  const room = await server.convene({ Ada: "convener", Cy: "critic" });
  await room.call("Ada", "POST", "/invites", { role: "critic", uses: 4 });
  const ada = await open(room.link("Ada"), t.PHONE);
  await fromMenu(ada, "Invite people");
  await ada.getByLabel("Role").selectOption("critic");
  await ada.getByLabel("How many people").fill("3");
  await ada.getByLabel("Role").selectOption("creator");
  await expect(ada.getByLabel("How many people")).toBeHidden();
  await confirm(ada, "Make the link");
  await expect(dialog(ada)).toContainText("One person can");
  const link = await ada.getByLabel("Invite link").inputValue();
  await confirm(ada, "Done");

  await fromMenu(ada, "Open invites");
  await expect(dialog(ada).getByRole("listitem")).toHaveText([/Critic.*4 uses left/, /Creator.*1 use left/]);
  await t.expectAccessible(ada);
  await button(ada, "End the invite for creators").click();
  await expect(dialog(ada).getByRole("listitem")).toHaveText([/Critic/]);
  await ada.goto(link);
  await expect(main(ada)).toContainText("This invite no longer works");
});

test("a reminder holds a link that opens the seat, and never one that was replaced", async ({ server, open }) => {
  const room = await server.convene(t.CAST);
  await room.post("Bo", t.DRAFT);
  const ada = await open(room.link("Ada"));
  await manage(ada, "Cy", "Copy a reminder");
  const reminder = ada.locator("dialog pre");
  await expect(reminder).toHaveText(/Open the link that you were sent\.$/);
  await button(ada, "Put in a new link for Cy").click();
  await confirm(ada, "Reissue");
  const token = /seat=(\S+)$/.exec(await reminder.textContent())[1];
  expect(await server.api("GET", "/me", token)).toMatchObject({ name: "Cy" });
  await confirm(ada, "Done");

  await room.call("Ada", "POST", "/members/Cy/reissue");
  await manage(ada, "Cy", "Show their link");
  await expect(dialog(ada)).toContainText("The link in this tab no longer works");
  await button(dialog(ada), "Close").click();
  await manage(ada, "Cy", "Copy a reminder");
  await expect(reminder).toHaveText(/Open the link that you were sent\.$/);
});

test("links that the page makes itself begin with the server's public address", async ({ server, open }) => {
  const room = await server.convene({ Ada: "convener", Bo: "creator" });
  const { code } = await room.call("Ada", "POST", "/invites", { role: "critic" });
  await server.api("POST", "/invites/redeem", null, { code, name: "Cy" });
  await room.post("Bo", t.DRAFT);
  // As when the convener works on the server's own computer.
  const ada = await open();
  const info = { ...(await server.api("GET", "/info")), public_url: "https://crit.example.org/rooms" };
  await ada.route("**/api/v1/info", (route) => route.fulfill({ json: info }));
  await ada.goto(room.link("Ada"));
  await manage(ada, "Cy", "Copy a reminder");
  await expect(dialog(ada)).toContainText(`https://crit.example.org/rooms/#room=${room.id}&as=Cy`);
  await confirm(ada, "Done");
  await fromMenu(ada, "Open on another device");
  await expect(ada.getByLabel("Seat link")).toHaveValue(/^https:\/\/crit.example.org\/rooms\/#room=/);
});

test("a deleted room says so to an open page, to one that was away, and to a link", async ({ server, open }) => {
  const room = await server.convene(t.CAST);
  const [cy, di] = [await open(room.link("Cy")), await open(room.link("Di"), t.PHONE)];
  await room.post("Ada", "STOP");
  for (const page of [cy, di]) await expect(banner(page)).toContainText("Stopped");
  await di.context().setOffline(true);
  await expect(di.getByText("Not connected")).toBeVisible();
  await room.call("Ada", "DELETE", "");
  await di.context().setOffline(false);
  for (const page of [cy, di]) await expect(banner(page).getByRole("heading")).toHaveText("This room was deleted");
  await cy.reload();
  await expect(cy.getByRole("heading", { level: 1 })).toHaveText("This room was deleted");
});

test("an archived room offers Restore, also to its maker after a hand-over", async ({ server, open }) => {
  const { page: ada, token } = await t.signIn(server, open);
  const room = await server.convene(t.CAST, { token, title: "Handed over" });
  await room.post("Ada", "CAST · convener · Cy");
  await room.call("Cy", "PUT", "/archived", { archived: true });
  await ada.getByRole("link", { name: "Archived rooms" }).click();
  await button(ada, "Restore").click();
  await expect(ada.getByText("Nothing is archived")).toBeVisible();
  await ada.goto(`${server.url}/#room=${room.id}`);
  await fromMenu(ada, "Archive the room");
  await expect(ada.getByText("Archived.")).toBeVisible();
  await fromMenu(ada, "Restore the room");
  await expect(ada.getByText("Restored.")).toBeVisible();
  expect((await server.api("GET", "/rooms", token)).rooms).toMatchObject([{ title: "Handed over" }]);
});

test("an account's other tab follows a new password, and signing out needs no connection", async ({ server, open }) => {
  const { page: ada, name, password, token } = await t.signIn(server, open);
  const room = await server.convene(t.CAST, { token });
  const tab = await open(`${server.url}/#room=${room.id}`, ada);
  await box(tab, "Message").fill("Still here");
  await ada.getByRole("link", { name: "Account" }).click();
  await ada.getByLabel("Current password").fill(password);
  await ada.getByLabel("New password", { exact: true }).fill("a different password");
  await ada.getByLabel("New password again").fill("a different password");
  await button(ada, "Save password").click();
  await expect(ada.getByLabel("Current password")).toHaveValue("");
  await room.post("Bo", "Are you there?");
  await expect(tab.getByRole("log")).toContainText("Are you there?");
  await expect(box(tab, "Message")).toHaveValue("Still here");
  await tab.close();

  const session = await ada.evaluate(() => JSON.parse(localStorage.getItem("critroom/account")));
  await ada.getByRole("link", { name: "Rooms", exact: true }).click();
  await expect(ada.getByRole("heading", { name: "Your rooms" })).toBeVisible();
  await ada.context().setOffline(true);
  await ada.getByRole("link", { name: "Account" }).click();
  await button(ada, "Sign out").click();
  await box(ada, "Name").fill(`${name} `);
  await ada.context().setOffline(false);
  await expect.poll(() => server.api("GET", "/me", session).catch(String)).toMatch(/401/);
  await ada.getByLabel("Password").fill(password);
  await button(ada, "Sign in").click();
  await expect(ada.getByRole("alert")).toBeVisible();
  await ada.getByLabel("Password").fill("a different password");
  await button(ada, "Sign in").click();
  await expect(ada.getByRole("heading", { name: "Your rooms" })).toBeVisible();
});
