// A real server for one test file, and rooms on it.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const binary = process.env.CRITROOM ?? join(root, "target/debug/critroom");

export async function startServer() {
  const folder = await mkdtemp(join(tmpdir(), "critroom-agents-"));
  // Under root, Postgres runs as another user, who must be able to enter.
  await chmod(folder, 0o755);
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, CRITROOM_DATA_DIR: join(folder, "data") };
  const args = ["serve", "--listen", "127.0.0.1:0", "--log-level", "error"];
  const child = spawn(binary, args, { env, stdio: ["ignore", "ignore", "inherit"] });
  const exited = once(child, "exit");
  let credential;
  while (!(credential = await readFile(join(folder, "data/credential.json"), "utf8").catch(() => null))) {
    if (child.exitCode !== null) throw new Error("The server did not start.");
    await setTimeout(25);
  }

  /** Runs a command, and gives the JSON that it prints. */
  async function critroom(args, input = "") {
    const running = promisify(execFile)(binary, [...args, "--json"], { env });
    running.child.stdin.end(input || undefined);
    return JSON.parse((await running).stdout);
  }

  return {
    ...JSON.parse(credential),
    env,
    critroom,
    convene: () => critroom(["new", "Runbook", "--convener", "Ada", "--creator", "Bo", "--critic", "Cy"]),
    post: (seat, text) => critroom(["post", "--seat", seat.link], text),
    waitForTurn: (seat) => critroom(["wait", "--seat", seat.link]),
    ending: async (room) => (await critroom(["rooms"])).rooms.find(({ id }) => id === room.id).end,
    async stop() {
      child.kill();
      await exited;
      await rm(folder, { recursive: true });
    },
  };
}
