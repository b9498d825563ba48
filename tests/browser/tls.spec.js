// An invite followed from its QR code, to a server that has a public address behind nginx and TLS.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import jsQR from "jsqr";
import * as t from "./fixtures.js";
import { PUBLIC_HOST, ROOT, Server, findProgram, freePort } from "./programs.js";

const { expect, banner, button } = t;

/** examples/nginx.conf, with TLS switched on as its comment says. */
function nginxConf(port, upstream) {
  const example = readFileSync(join(ROOT, "examples/nginx.conf"), "utf8")
    .replace("listen 127.0.0.1:7420;", `listen 127.0.0.1:${port} ssl; ssl_certificate cert; ssl_certificate_key key;`)
    .replace(/127\.0\.0\.1:742[12]/g, upstream);
  const ownFiles = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const oneProcess = "daemon off; master_process off; pid nginx.pid; events {}";
  return `${oneProcess} http { access_log off; ${ownFiles.join(" ")}\n${example} }`;
}

const test = t.test.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  site: async ({}, use) => {
    const [port, cwd] = [await freePort(), mkdtempSync(join(tmpdir(), "critroom-tls-"))];
    const origin = `https://${PUBLIC_HOST}:${port}`;
    const request = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=${PUBLIC_HOST} -keyout key -out cert`;
    execFileSync(findProgram("openssl"), request.split(" "), { cwd, stdio: "pipe" });
    const program = findProgram("nginx");
    const server = await Server.behindProxy(origin);
    writeFileSync(join(cwd, "nginx.conf"), nginxConf(port, new URL(server.url).host));
    const nginx = spawn(program, ["-e", "stderr", "-c", "nginx.conf", "-p", cwd], { stdio: "inherit" });
    try {
      await expect(() => once(connect(port, "127.0.0.1").end(), "connect")).toPass();
      await use({ server, origin });
    } finally {
      nginx.kill();
      await server.stop();
      rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
    }
  },
});

/** Reads a code from the screen's own pixels, as a camera would. */
async function scan(code, blankPage) {
  await code.evaluate((image) => image.decode());
  const { width, height, pixels } = await blankPage.evaluate(
    async (png) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(png)]));
      const { width, height } = image;
      const canvas = new OffscreenCanvas(width, height).getContext("2d");
      canvas.drawImage(image, 0, 0);
      return { width, height, pixels: canvas.getImageData(0, 0, width, height).data.join() };
    },
    [...(await code.screenshot())],
  );
  return jsQR(Uint8ClampedArray.from(pixels.split(",")), width, height, { inversionAttempts: "dontInvert" })?.data;
}

test("a critic scans an invite, and takes their turn at the public address", async ({ site, open }) => {
  const { server, origin } = site;
  const room = await server.convene({ Ada: "convener", Bo: "creator" });
  // The convener comes in by the server's own address, which the invite must not carry.
  const ada = await open(room.link("Ada").replace(origin, server.url), { ...t.DESKTOP, colorScheme: "dark" });
  await t.fromMenu(ada, "Invite people");
  await t.confirm(ada, "Make the link");
  const cy = await open(null, { ...t.PHONE, ignoreHTTPSErrors: true });
  const invite = await scan(ada.getByRole("img", { name: /QR code/ }), cy);
  expect(new URL(invite).origin).toBe(origin);

  const socket = cy.waitForEvent("websocket");
  await cy.goto(invite);
  await cy.getByLabel("Your name").fill("Cy");
  await button(cy, "Take your seat").click();
  expect(new URL((await socket).url()).origin).toBe(origin.replace("https", "wss"));
  await expect(banner(cy)).toContainText("Waiting for Bo");
  await room.post("Bo", t.DRAFT);
  await expect(banner(cy)).toContainText("critique draft 1");
  await t.pass(cy);
  await expect(banner(cy).getByRole("heading")).toHaveText("Approved");
});
