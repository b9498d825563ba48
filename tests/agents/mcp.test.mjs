// The official MCP SDK's client against both transports.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { CRITROOM, Server } from "../browser/programs.js";

const CAST = { Ada: "convener", Bo: "creator", Cy: "critic agent" };

let server;
before(async () => (server = await Server.start()));
after(() => server.stop());

const transports = {
  stdio: (seat) =>
    new StdioClientTransport({
      command: CRITROOM,
      args: ["mcp"],
      env: { CRITROOM_DATA_DIR: server.dataDir, CRITROOM_SEAT: seat?.link ?? "" },
    }),
  http: (seat) =>
    new StreamableHTTPClientTransport(new URL("/mcp", server.url), {
      requestInit: { headers: { Authorization: `Bearer ${(seat ?? server).token}` } },
    }),
};

async function connect(t, transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  t.after(() => client.close());
  return { client, call: (name, args = {}, options) => client.callTool({ name, arguments: args }, undefined, options) };
}

for (const [name, transport] of Object.entries(transports)) {
  test(`a critic goes through a circle on ${name}`, async (t) => {
    const room = await server.convene(CAST);
    const { client, call } = await connect(t, transport(room.seats.Cy));
    const tools = (await client.listTools()).tools.map((tool) => tool.name);
    assert.deepEqual(tools.sort(), ["convene", "join", "post", "read_room", "wait_turn"]);

    const early = await call("wait_turn", { timeout_s: 0 });
    assert.equal(early.isError, false);
    assert.match(early.content[0].text, /^not yet/);

    await assert.rejects(call("wait_turn", {}, { signal: AbortSignal.timeout(100) }));
    const waiting = call("wait_turn");
    await room.post("Bo", "DRAFT 1\n\nDelete the old cluster.");
    const first = (await waiting).structuredContent;
    assert.match(first.prompt, /Delete the old cluster/);
    assert.deepEqual((await call("wait_turn")).structuredContent, first, "waiting consumes nothing");

    const refused = await call("post", { text: "CRITIQUE · draft 1\nMUST-FIX: Keep it.", about: first.about });
    assert.equal(refused.isError, true);
    assert.match(refused.content[0].text, /missing_good[^]*Hint:[^]*GOOD/);
    await call("post", { text: "CRITIQUE · draft 1\nMUST-FIX: Keep it.\nGOOD: Short.", about: first.about });

    await room.post("Bo", "DRAFT 2\nTook Cy: it stays.\n\nKeep the old cluster.");
    const late = await call("post", { text: "CRITIQUE · draft 2 · PASS", about: first.about });
    assert.match(late.content[0].text, /^stale_draft/);
    const { about } = (await call("wait_turn")).structuredContent;
    await call("post", { text: "CRITIQUE · draft 2 · PASS", about });

    assert.equal((await call("wait_turn")).structuredContent.status, "run over");
    const read = (await call("read_room")).structuredContent;
    assert.equal(read.room.end.approved, true);
    assert.equal(read.entries.at(-1).kind, "done");
  });

  test(`an account convenes a room and an invite joins it on ${name}`, async (t) => {
    const { call } = await connect(t, transport());
    assert.equal((await call("read_room")).isError, true, "an account alone is no seat");
    const members = [{ name: "Ada", roles: ["convener", "creator"] }];
    const room = (await call("convene", { title: "Plan", members })).structuredContent;
    const invite = await server.api("POST", `/rooms/${room.id}/invites`, server.token, { role: "critic" });
    const joined = (await call("join", { link: invite.link, name: "Ev" })).structuredContent;
    const read = await call("read_room", name === "http" ? { seat: joined.link } : {});
    assert.deepEqual(read.structuredContent.room.you, { name: "Ev", roles: ["critic"] });
  });
}

test("over http a missing or wrong token gets nothing, and a seat cannot convene", async (t) => {
  for (const headers of [{}, { Authorization: "Bearer wrong" }]) {
    assert.equal((await fetch(new URL("/mcp", server.url), { method: "POST", headers })).status, 401);
  }
  const { call } = await connect(t, transports.http((await server.convene(CAST)).seats.Cy));
  const made = await call("convene", { title: "Mine", members: [{ name: "Cy", roles: ["convener"] }] });
  assert.equal(made.isError, true);
});
