// The example agent, as its README runs it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { root, startServer } from "./server.mjs";

test("the example agent takes a waiting turn and goes two rounds to approval", { timeout: 120_000 }, async (t) => {
  const server = await startServer();
  t.after(() => server.stop());
  const example = (name) => readFile(join(root, "examples/circle", name), "utf8");
  const room = await server.convene();
  await server.post(room.seats.Bo, `DRAFT 1\n\n${await example("runbook.md")}`);

  const env = { CRITROOM_SEAT: room.seats.Cy.link };
  const agent = spawn(process.execPath, ["examples/agent.mjs"], { cwd: root, env, stdio: "inherit" });
  t.after(() => agent.kill());
  const exited = once(agent, "exit");
  assert.match((await server.waitForTurn(room.seats.Bo)).prompt, /MUST-FIX: Settle the open TODO/);
  await server.post(room.seats.Bo, `DRAFT 2\nTook Cy: named her.\n\n${await example("runbook-2.md")}`);

  assert.deepEqual(await exited, [0, null]);
  assert.equal((await server.ending(room)).approved, true);
});
