// The dialogs that keep time, change a run or end it.
import { serverInfo } from "../net/api.js";
import { PatternFields, seconds } from "../pages/pattern-fields.js";
import { ask, attempt, toast } from "../ui/dialog.js";
import { attrs, el } from "../ui/dom.js";
import { control, field, lineBox, oneLine, readFields, select, writeFields } from "../ui/fields.js";
import { listed } from "../ui/words.js";
import { remind } from "./links.js";

/** @import { Room } from "./room.js" */

/**
 * @param {Room} room
 * @param {string | null} name Null for everyone who may be nudged.
 */
export function nudge(room, name) {
  const { can, members } = room.view;
  const names = name ? [name] : can.nudge;
  const offline = members.filter((member) => names.includes(member.name) && !member.online && member.kind === "human");
  return attempt(async () => {
    await room.act("nudge", { name });
    if (offline.length) remind(room, offline);
    else toast(`Nudged ${listed(names)}.`);
  });
}

/** @param {Room} room */
export function closeRound(room) {
  const { round, waiting_on, turn } = room.view;
  ask({
    title: `Close round ${round}?`,
    content: el("p", `${listed(waiting_on)} will be recorded as absent. Absence never counts as a pass.`),
    confirm: "Close the round",
    action: () => room.act("close", { round }, turn.about),
  });
}

/**
 * Asks before posting a form that takes one line of the member's own words.
 * @param {Room} room
 * @param {{ title: string, explains: string, label: string, confirm: string, danger?: boolean }} question
 * @param {string} kind
 * @param {string} name The field of `data` that takes the line.
 * @param {object} [data] Its other fields.
 * @param {number} [about]
 */
export function askWithLine(room, { explains, label, ...question }, kind, name, data = {}, about) {
  ask({
    ...question,
    content: [el("p", explains), field(label, lineBox(name))],
    keep: [room.notes, `dialog/${kind}/${JSON.stringify(data)}`],
    action: (values) => room.act(kind, { ...data, [name]: oneLine(values[name]) }, about),
  });
}

/** @param {Room} room */
export function stop(room) {
  const explains = "The run ends now, without approval. Its record stays, and you can convene again.";
  const question = {
    title: "Stop the run?",
    explains,
    label: "Reason (optional)",
    confirm: "Stop the run",
    danger: true,
  };
  askWithLine(room, question, "stop", "reason");
}

/** @param {Room} room */
export function abandon(room) {
  const explains = "The run ends now as abandoned, without approval.";
  const question = { title: "Abandon the run?", explains, label: "What happens next (optional)", confirm: "Abandon" };
  askWithLine(room, { ...question, danger: true }, "done", "next", { outcome: "abandoned" });
}

/** @param {Room} room */
export function complete(room) {
  const explains =
    "The run ends with the draft that FINAL named. The objection stays open, and the draft is not approved.";
  const question = { title: "Finish despite the objection?", explains, label: "What happens next (optional)" };
  askWithLine(room, { ...question, confirm: "Finish" }, "done", "next", { outcome: "completed" }, room.view.turn.about);
}

/** @param {Room} room */
export function dispute(room) {
  const explains = "The run waits until the convener has ruled on it.";
  const question = {
    title: "Dispute a requirement",
    explains,
    label: "The requirement in question",
    confirm: "Dispute",
  };
  askWithLine(room, question, "dispute", "reason", {}, room.view.turn.about);
}

/**
 * @param {Room} room
 * @param {Wire.Role} role
 */
export function leave(room, role) {
  const explains = "You stay in the room and can still read it. Only the convener can give the role back.";
  const question = { title: `Step down as ${role}?`, explains, label: "Anything you were holding (optional)" };
  askWithLine(room, { ...question, confirm: "Step down" }, "leaving", "holding", { role });
}

/** @param {Room} room */
export function changeSettings(room) {
  const { settings, can } = room.view;
  const amount = (/** @type {string} */ name) =>
    attrs(el("input"), { name, type: "number", step: "any", placeholder: "No limit" });
  const inMinutes = (/** @type {number | null} */ time) => time && +(time / 60).toFixed(3);
  const fields = [
    field("Brief", attrs(el("textarea"), { name: "brief", rows: 3, dir: "auto" })),
    field("Most rounds", amount("max_rounds")),
    field("Minutes for a round", amount("turn_timeout_s")),
    field("Minutes for a revision", amount("creator_timeout_s")),
    field(
      "During rounds, who may chat",
      select("chat", [
        ["between", "Only the convener"],
        ["always", "Everyone"],
      ]),
    ),
  ];
  const content = el("div.stack", ...fields.filter((each) => can.settings.some((name) => control(each, name))));
  const times = {
    turn_timeout_s: inMinutes(settings.turn_timeout_s),
    creator_timeout_s: inMinutes(settings.creator_timeout_s),
  };
  writeFields(content, { ...settings, ...times });
  const before = readFields(content);
  /** @type {Record<string, (typed: string) => unknown>} */
  const readers = { max_rounds: Number, turn_timeout_s: seconds, creator_timeout_s: seconds };
  ask({
    title: "Change settings",
    content,
    confirm: "Save",
    keep: [room.notes, "dialog/settings"],
    action(values) {
      const changes = Object.entries(values)
        .filter(([name, typed]) => typed !== before[name])
        .map(([name, typed]) => [name, typed.trim() ? (readers[name] ?? String)(typed) : null]);
      return changes.length && room.call("PATCH", "", { settings: Object.fromEntries(changes) });
    },
  });
}

/** @param {Room} room */
export const conveneAgain = (room) =>
  attempt(async () => {
    const pattern = new PatternFields((await serverInfo()).rubrics);
    const differently = attrs(el("input"), { type: "checkbox", name: "differently" });
    ask({
      title: "Convene again",
      content: [
        el(
          "p",
          "A new run begins with the same members. Drafts and rounds count from 1, and the record keeps both runs.",
        ),
        el(
          "div.stack.reveal",
          el("label.check", differently, "Use another kind of review, or other settings"),
          pattern,
        ),
      ],
      confirm: "Convene",
      keep: [room.notes, "dialog/convene"],
      action: (values) => room.act("convened", values.differently ? pattern.chosen(room.view.settings.brief) : {}),
    });
  });

/** @param {Room} room */
export const archive = (room) =>
  attempt(async () => {
    await room.call("PUT", "/archived", { archived: true });
    toast("Archived. Its record stays and its links still work, but it has left your list of rooms.");
  });

/** @param {Room} room */
export function deleteRoom(room) {
  ask({
    title: "Delete this room?",
    content: el(
      "p",
      "Its drafts and its whole record are erased for everyone, for good. Export it first if you may need it.",
    ),
    confirm: "Delete for good",
    danger: true,
    async action() {
      await room.call("DELETE", "");
      location.hash = "";
      toast("The room is deleted.");
    },
  });
}
