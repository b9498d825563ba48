// Members' text stays text, secrets leave the address bar, and links that lead nowhere say so.
import * as t from "./fixtures.js";

const { test, expect, banner, button, pane } = t;
const MARKUP = `<img src=x onerror="document.title='hacked'"><script>document.title='hacked'</script>`;

test("members' text never becomes markup, on any page", async ({ server, open }) => {
  const { page: ada, token } = await t.signIn(server, open);
  const room = await server.convene(t.CAST, { token, title: MARKUP, settings: { brief: MARKUP } });
  await room.post("Cy", MARKUP);
  await room.post("Bo", `DRAFT 1: ${MARKUP}\n\n${MARKUP}\n\n[run](javascript:alert(1)) [leave](#invite=x)`);
  const data = {
    draft: 1,
    pass: false,
    must_fix: `Drop ${MARKUP} here`,
    suggest: [`See ${MARKUP} too`],
    good: `Not ${MARKUP} so`,
  };
  await room.call("Cy", "POST", "/entries", { kind: "critique", data });
  for (const route of ["", `room=${room.id}`, `room=${room.id}&page=audit`, "page=search&q=drop"]) {
    await ada.goto("about:blank");
    await ada.goto(`${server.url}/#${route}`);
    await expect(ada.locator("body")).toContainText(MARKUP);
    if (route === `room=${room.id}`) {
      await expect(ada.locator(".prose")).toContainText(MARKUP);
      await expect(ada.getByRole("log")).toContainText(`Drop ${MARKUP}`);
      await expect(ada.locator(".prose a[href]")).toHaveCount(0);
    }
    await expect(ada.locator("body img, body script")).toHaveCount(0);
  }
});

test("a draft's remote image loads only when asked", async ({ server, open }) => {
  const room = await server.convene(t.CAST);
  await room.post("Bo", "DRAFT 1\n\n![the graph](https://images.invalid/graph.png)");
  const cy = await open();
  const asked = [];
  await cy.route("https://images.invalid/**", (route) => {
    asked.push(route.request().headers().referer ?? "no referrer");
    return route.fulfill({ status: 204 });
  });
  await cy.goto(room.link("Cy"));
  const load = button(cy, "Load image from images.invalid");
  await expect(load).toBeVisible();
  await expect(cy.locator(".prose img")).toHaveCount(0);
  await load.click();
  await expect.poll(() => asked).toEqual(["no referrer"]);
});

test("a link's secret leaves the address bar, and never travels in an address", async ({ server, open }) => {
  const room = await server.convene(t.CAST);
  const cy = await open();
  const addresses = [];
  cy.on("request", (request) => addresses.push(request.url().split("#")[0]));
  cy.on("websocket", (socket) => addresses.push(socket.url()));
  await cy.goto(`${room.link("Cy")}).`);
  await expect(cy.locator(".entry")).toHaveCount(1);
  expect([cy.url(), ...addresses].join()).not.toContain(room.seats.Cy.token);

  const invite = await room.call("Ada", "POST", "/invites", { role: "critic" });
  await cy.goto(invite.link);
  await expect(cy.getByRole("link", { name: "Continue as Cy" })).toBeVisible();
  expect(cy.url()).not.toContain(invite.code);

  const operator = await open(server.signInLink);
  await expect(operator.getByRole("heading", { name: "Your rooms" })).toBeVisible();
  expect(operator.url()).not.toContain("signin=");
  const latecomer = await open(server.signInLink);
  await expect(latecomer.getByText("That sign-in link has been used")).toBeVisible();
  await t.expectAccessible(latecomer);
});

test("a spent invite and a wrong link say so, and what to do", async ({ server, open }) => {
  const room = await server.convene(t.CAST);
  const invite = await room.call("Ada", "POST", "/invites", { role: "critic" });
  await server.api("POST", "/invites/redeem", null, { code: invite.code, name: "Ev" });
  const page = await open(invite.link, t.PHONE);
  await expect(page.getByRole("main")).toContainText(/no longer works.*Ask the person who invited you/);
  await page.goto(room.link("Cy").slice(0, -8));
  await expect(page.getByRole("main")).toContainText(/does not open a seat.*ask the convener/);
  await t.expectAccessible(page);
});

test("an invite whose answer was lost still gives its seat", async ({ server, open }) => {
  const room = await server.convene(t.CAST);
  const page = await open((await room.call("Ada", "POST", "/invites", { role: "critic" })).link);
  await page.route("**/invites/redeem", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.getByLabel("Your name").fill("Ev");
  await button(page, "Take your seat").click();
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await page.reload();
  await expect(await pane(page, "People")).toContainText("Ev (you)");
});

test("right-to-left and CJK text each run their own way", async ({ server, open }) => {
  const room = await server.convene({ Ada: "convener", Bo: "creator", ליאור: "critic", 李雷: "critic" });
  const [arabic, chinese] = ["انشر التحديث في جميع المناطق.", "先部署到一个区域，然后再删除旧的集群。".repeat(6)];
  await room.post("Bo", `DRAFT 1\n\n${arabic}\n\n${chinese}`);
  await room.post(
    "ליאור",
    'CRITIQUE · draft 1\nMUST-FIX: הוסיפו שלב חזרה לאחור.\nAT: "جميع المناطق"\nGOOD: קצר וברור.',
  );
  const page = await open(room.link("李雷"), t.PHONE);
  await expect(banner(page)).toContainText("李雷");
  await expect(page.locator(".prose p").first()).toHaveCSS("direction", "rtl");
  await expect(page.locator(".prose p").last()).toHaveCSS("direction", "ltr");
  await expect(page.locator(".prose mark")).toHaveText("جميع المناطق");
  expect(await page.locator(".prose").evaluate((prose) => prose.scrollWidth - prose.clientWidth)).toBe(0);
  await expect((await pane(page, "Conversation")).getByText("הוסיפו שלב")).toHaveCSS("direction", "rtl");
  await t.selectWords(page, "删除旧的集群");
  await button(page, /Point your MUST-FIX/).click();
  await t.critique(page, { mustFix: "请说明如何回滚。", good: "步骤清楚。" });
  await expect(page.getByRole("log")).toContainText("请说明如何回滚。删除旧的集群");
});
