// The usual stack: Socket.IO rooms over `pg`. A post is committed, then acknowledged and sent to its room.

import { createServer } from "node:http";
import { parseArgs } from "node:util";
import pg from "pg";
import { Server } from "socket.io";

/** @typedef {{room: string, seq: number, author: string, key: string, text: string}} Post */

const { values: flags } = parseArgs({
  options: { port: { type: "string" }, "database-url": { type: "string" }, batch: { type: "boolean" } },
});
// Of 5, 10, 20 and 40 connections, 20 was the quickest on two cores.
const pool = new pg.Pool({ connectionString: flags["database-url"], max: 20 });

/**
 * One prepared insert, and so one commit, for each post.
 * @param {Post} post
 * @returns {Promise<unknown>}
 */
function insert({ room, seq, author, key, text }) {
  return pool.query({
    name: "insert",
    text: "INSERT INTO posts (room, seq, author, key, text) VALUES ($1, $2, $3, $4, $5)",
    values: [room, seq, author, key, text],
  });
}

/** @type {{post: Post, committed: (value: unknown) => void}[]} */
let queue = [];
let writers = 0;

/**
 * Batches as critroom does: two writers drain whatever is queued, with no timer.
 * @param {Post} post
 * @returns {Promise<unknown>}
 */
function insertWithOthers(post) {
  return new Promise((committed) => {
    queue.push({ post, committed });
    if (writers < 2) {
      writers += 1;
      setImmediate(drain);
    }
  });
}

/** @returns {Promise<void>} */
async function drain() {
  while (queue.length > 0) {
    const batch = queue;
    queue = [];
    const columns = /** @type {const} */ (["room", "seq", "author", "key", "text"]);
    await pool.query({
      name: "batch",
      text: `INSERT INTO posts (room, seq, author, key, text)
             SELECT * FROM unnest($1::uuid[], $2::bigint[], $3::text[], $4::text[], $5::text[])`,
      values: columns.map((column) => batch.map(({ post }) => post[column])),
    });
    for (const { committed } of batch) committed(undefined);
  }
  writers -= 1;
}

const commit = flags.batch ? insertWithOthers : insert;
/** @type {Map<string, number>} */
const heads = new Map();
const http = createServer();
const io = new Server(http, { transports: ["websocket"], serveClient: false });

// Socket.IO's own advice for saving memory: let go of each connection's first HTTP request.
io.engine.on("connection", (connection) => {
  connection.request = null;
});

io.on("connection", (socket) => {
  const { room, name: author } = socket.handshake.auth;
  socket.join(room);
  socket.on("post", async ({ key, text }, ack) => {
    const seq = (heads.get(room) ?? 0) + 1;
    heads.set(room, seq);
    await commit({ room, seq, author, key, text });
    ack({ seq });
    io.to(room).emit("entry", { seq, author, text });
  });
});

http.listen({ host: "127.0.0.1", port: Number(flags.port), backlog: 8192 });
