// A critic on the websocket. It asks for each TODO to be settled, and passes a draft that has none.
//
//   node examples/agent.mjs SEAT_LINK
import WebSocket from "ws";

const link = new URL(process.argv[2] ?? process.env.CRITROOM_SEAT ?? "");
const seat = new URLSearchParams(link.hash.slice(1));
const address = new URL(`api/v1/rooms/${seat.get("room")}/ws`, link).href.replace(/^http/, "ws");

/** @type {Map<number, string>} */
const drafts = new Map();
let after = 0; // The last entry seen, which is where a new socket resumes.

/** Put your own judgment here. @param {number} number @param {string} text @returns {string} */
function critique(number, text) {
  const todo = text.match(/TODO[\p{L}\p{N} :]{0,60}/u)?.[0].trim();
  if (!text) return "ABSTAIN · I can only read a draft that has its text inline.";
  if (!todo) return `CRITIQUE · draft ${number} · PASS`;
  return `CRITIQUE · draft ${number}\nMUST-FIX: Settle the open TODO.\nAT: "${todo}"\nGOOD: It says what is still open.`;
}

function connect() {
  const socket = new WebSocket(address);
  /** @param {object} frame */
  const send = (frame) => socket.send(JSON.stringify(frame));
  /** @type {{action: string, draft: number, about: number} | undefined} */
  let turn;

  socket.on("open", () => send({ type: "hello", token: seat.get("seat"), after }));
  socket.on("message", (data) => {
    const frame = JSON.parse(String(data));
    if (frame.type === "welcome") turn = frame.room.turn;
    if (frame.type === "turn") turn = frame.turn;
    if (frame.type === "refused") console.error(frame.error.message);
    if (frame.type === "entry") {
      after = frame.entry.seq;
      if (frame.entry.kind === "draft") drafts.set(frame.entry.data.draft, frame.entry.body ?? "");
    }
    if (turn?.action === "none") process.exit(0);
    // `about` is the entry that began the turn: read up to it first, and echo it so that a late answer is refused.
    if (turn?.action === "critique" && after >= turn.about) {
      const text = critique(turn.draft, drafts.get(turn.draft) ?? "");
      send({ type: "post", key: `turn-${turn.about}`, about: turn.about, text });
      turn = undefined;
    }
  });
  socket.on("error", (error) => console.error(error.message));
  socket.on("close", (code) => {
    if ([4401, 4403, 4409].includes(code)) throw new Error(`The server closed this seat with ${code}.`);
    setTimeout(connect, 500 + Math.random() * 500);
  });
}

connect();
