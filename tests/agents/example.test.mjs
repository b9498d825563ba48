// The example agent, as its README runs it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";

import { example, ROOT, Server } from "../browser/programs.js";

test(
  "the example agent takes a waiting turn, and outlasts a restart of the server",
  { timeout: 120_000 },
  async (t) => {
    const server = await Server.start();
    t.after(() => server.stop());
    const room = await server.convene({ Ada: "convener", Bo: "creator", Cy: "critic agent" });
    await room.post("Bo", `DRAFT 1\n\n${example("runbook.md")}`);

    const env = { CRITROOM_SEAT: room.link("Cy") };
    const agent = spawn(process.execPath, ["examples/agent.mjs"], { cwd: ROOT, env, stdio: "ignore" });
    t.after(() => agent.kill());
    const exited = once(agent, "exit");
    assert.match((await room.call("Bo", "GET", "/prompt?wait=60")).prompt, /MUST-FIX: Settle the open TODO/);
    await server.kill("SIGKILL");
    await server.serve();
    await room.post("Bo", `DRAFT 2\nTook Cy: named her.\n\n${example("runbook-2.md")}`);

    assert.deepEqual(await exited, [0, null]);
    assert.equal((await room.call("Ada", "GET", "")).end.approved, true);
  },
);
