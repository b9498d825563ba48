// What a convener does: rooms, links, time keeping, casting, and their list of rooms.
import { execFileSync } from "node:child_process";
import jsQR from "jsqr";
import * as t from "./fixtures.js";

const { test, expect, banner, box, button, confirm, dialog, fromMenu, pane } = t;

async function manage(page, name, choice) {
  await button(await pane(page, "People"), `Manage ${name}`).click();
  await confirm(page, choice);
}

test("a convener nudges, closes, casts, reissues, removes, changes settings and stops", async ({ server, open }) => {
  const room = await server.convene({ ...t.CAST, Ev: "" });
  await room.post("Bo", t.DRAFT);
  await room.post("Cy", "CRITIQUE · draft 1 · PASS");
  const [ada, cy] = [await open(room.link("Ada"), t.PHONE), await open(room.link("Cy"))];

  await fromMenu(ada, "Change settings");
  await ada.getByLabel("Minutes for a round").fill("30");
  await ada.getByLabel("Most rounds").fill("99");
  await button(ada, "Save").click();
  await expect(ada.getByLabel("Most rounds")).toHaveAccessibleDescription(/20/);
  await ada.getByLabel("Most rounds").fill("4");
  await confirm(ada, "Save");
  await expect(banner(cy)).toContainText(/Round 1 of 4 · due by .*, in \d+ minutes/);

  await expect(button(ada, "Close the round")).toHaveCount(0);
  await button(ada, "Nudge").click();
  await expect(dialog(ada)).toContainText("Di, it is your turn in");
  await confirm(ada, "Done");
  await button(ada, "Close the round").click();
  await confirm(ada, "Close the round");
  await expect(cy.getByRole("log")).toContainText("Round 1 is closed. Absent: Di.");

  await manage(ada, "Ev", "Cast as critic");
  await expect(cy.getByRole("log")).toContainText("Ada cast Ev as critic.");
  await t.expectAccessible(ada);
  await manage(ada, "Cy", "Reissue their link");
  await confirm(ada, "Reissue");
  await expect(banner(cy)).toContainText("Your link has stopped working");
  await cy.goto(await ada.getByLabel("Seat link").inputValue());
  await expect(banner(cy)).toContainText("Waiting for Bo");
  await confirm(ada, "Done");
  await manage(ada, "Cy", "Remove from the room");
  await confirm(ada, "Remove");
  await expect(banner(cy)).toContainText("You are no longer in this room");

  await fromMenu(ada, "Stop the run");
  await box(ada, /Reason/).fill("Out of time");
  await confirm(ada, "Stop the run");
  await expect(banner(ada)).toContainText("Stopped, not approved");
  await expect(await pane(ada, "Conversation")).toContainText("Ada stopped the run: Out of time");
});

test("an invite's QR code holds its link, and a link on loopback says what to set", async ({ server, open }) => {
  const ada = await open((await server.convene(t.CAST)).link("Ada"));
  await fromMenu(ada, "Invite people");
  await confirm(ada, "Make the link");
  await expect(dialog(ada)).toContainText(/this computer only.*--listen.*--public-url/);
  const code = ada.getByRole("img", { name: /QR code/ });
  await expect(code).toHaveAttribute("src", /^data:/);
  const pixels = await code.evaluate(async (image) => {
    await image.decode();
    const canvas = new OffscreenCanvas(200, 200).getContext("2d");
    canvas.drawImage(image, 0, 0, 200, 200);
    return canvas.getImageData(0, 0, 200, 200).data.join();
  });
  expect(jsQR(Uint8ClampedArray.from(pixels.split(",")), 200, 200).data).toBe(
    await ada.getByLabel("Invite link").inputValue(),
  );
});

test("an agent's line survives the shell, and the roster shows the agent at work", async ({ server, open }) => {
  const room = await server.convene(t.CAST);
  const ada = await open(room.link("Ada"));
  await fromMenu(ada, "Add an agent");
  await box(dialog(ada), "Name").fill("Linter");
  await confirm(ada, "Add the agent");
  const command = `echo 'it''s' "$HOME" \`id\``;
  await ada.getByLabel("The agent’s command").fill(command);
  await expect(dialog(ada)).toContainText(`${server.url}/mcp`);
  await t.expectAccessible(ada);
  const line = await dialog(ada).getByText("critroom seat --exec").textContent();
  const standIn = `critroom() { printf '%s\\n' "$CRITROOM_SEAT" "$@"; }; `;
  const [link, ...words] = execFileSync("sh", ["-c", standIn + line], { encoding: "utf8" })
    .trimEnd()
    .split("\n");
  expect(words).toEqual(["seat", "--exec", command]);
  await confirm(ada, "Done");

  await room.post("Bo", t.DRAFT);
  const token = new URLSearchParams(new URL(link).hash.slice(1)).get("seat");
  await ada.evaluate(
    ([url, seat]) => {
      const socket = (window.agent = new WebSocket(url));
      socket.onopen = () => socket.send(JSON.stringify({ type: "hello", token: seat }));
      socket.addEventListener("message", () => socket.send(JSON.stringify({ type: "working", working: true })), {
        once: true,
      });
    },
    [`${server.url.replace("http", "ws")}/api/v1/rooms/${room.id}/ws`, token],
  );
  await expect(banner(ada).getByRole("listitem").last()).toHaveText("Linter At work, online");
});

test("a member who asked for it is notified of their turn, where that can work", async ({ server, open }) => {
  const room = await server.convene(t.CAST);
  const cy = await open();
  await cy.addInitScript(() => {
    document.hasFocus = () => false;
    window.Notification = class {
      static permission = "default";
      static requestPermission = async () => (this.permission = "granted");
      constructor(title) {
        window.notified = title;
      }
    };
  });
  await cy.goto(room.link("Cy"));
  await fromMenu(cy, "Notify me on my turn");
  await expect(cy.getByText("You will be notified")).toBeVisible();
  await room.post("Bo", t.DRAFT);
  await expect.poll(() => cy.evaluate(() => window.notified)).toBe("Your turn, Cy: critique draft 1");

  // Chrome on Android has the interface, and throws when it is used.
  await cy.evaluate(() => {
    window.Notification = class {
      static permission = "default";
      constructor() {
        throw new TypeError("Illegal constructor");
      }
    };
  });
  await button(cy, "Room menu").click();
  await expect(cy.locator(".menu")).toContainText("How this works");
  await expect(cy.locator(".menu")).not.toContainText(/notify/i);
});

test("rooms that wait on the account come first, and can be archived and deleted", async ({ server, open }) => {
  const { page: ada, token } = await t.signIn(server, open, t.PHONE);
  await server.convene({ Ada: "convener creator", Cy: "critic" }, { token, title: "Mine to write" });
  const other = await server.convene(t.CAST, { token, title: "For Bo to write" });
  await ada.reload();
  await expect(ada.getByRole("listitem")).toHaveText([/Mine to write.*Your turn/, /For Bo to write.*Waiting for Bo/]);
  await t.expectAccessible(ada);

  await other.post("Ada", "STOP");
  await ada.getByRole("link", { name: "For Bo to write" }).click();
  await fromMenu(ada, "Archive the room");
  await expect(ada.getByText("Archived.")).toBeVisible();
  await ada.getByRole("link", { name: "critroom" }).click();
  await expect(ada.getByRole("listitem")).toHaveText([/Mine to write/]);
  await ada.getByRole("link", { name: "Archived rooms" }).click();
  await button(ada, "Restore").click();
  await expect(ada.getByText("Nothing is archived")).toBeVisible();
  await ada.getByRole("link", { name: "Back to your rooms" }).click();
  await ada.getByRole("link", { name: "For Bo to write" }).click();
  await fromMenu(ada, "Delete the room");
  await confirm(ada, "Delete for good");
  await expect(ada.getByRole("listitem")).toHaveText([/Mine to write/]);
  await expect(other.entries()).rejects.toThrow(/40[14]/);
});
