// Invites, links and sign-ins open what they say they open, and a page that is shut out says why.
import * as t from "./fixtures.js";

const { test, expect, banner, box, button, confirm, dialog, pane } = t;

async function manage(page, name, choice) {
  await button(await pane(page, "People"), `Manage ${name}`).click();
  await confirm(page, choice);
}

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
