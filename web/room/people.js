// The members of a room: who has posted, who is awaited, who is online, and what the convener may do with each.
import { issuedLinks } from "../net/access.js";
import { ask, attempt, openDialog } from "../ui/dialog.js";
import { attrs, button, el, icon, redraw } from "../ui/dom.js";
import { actions, avatar, tag, who } from "../ui/pieces.js";
import { isolated, seatOrigin } from "../ui/words.js";
import { askWithLine, nudge } from "./convening.js";
import { addAgent, invite, remind, showSeat } from "./links.js";

/** @import { Room } from "./room.js" */
/** @import { Tone } from "../ui/pieces.js" */

const ANSWERS = ["critique", "verdict", "abstain"];

/**
 * Where a member stands in the present wait.
 * @param {Room} room
 * @param {string} name
 * @returns {{ words: string, symbol: string, tone: Tone } | null}
 */
export function progress({ view, entries }, name) {
  if (view.waiting_on.includes(name)) {
    const working = view.members.some((member) => member.name === name && member.working);
    if (working) return { words: "At work", symbol: "work", tone: "accent" };
    return { words: view.nudged.includes(name) ? "Awaited, nudged" : "Awaited", symbol: "clock", tone: "warn" };
  }
  if (view.phase !== "critiquing" || !view.roster.includes(name)) return null;
  // An abstention answers the round too, but must not look like a critique that is in.
  const answer = entries.findLast(({ author, kind }) => author === name && ANSWERS.includes(kind));
  if (answer?.kind === "abstain") return { words: "Absent", symbol: "cross", tone: "plain" };
  return { words: "Posted", symbol: "check", tone: "plain" };
}

/**
 * @param {Room} room
 * @param {string} name
 * @param {Wire.Role} role
 */
function cast(room, name, role) {
  const action = () => room.act("cast", { name, role });
  if (role !== "convener") return attempt(action);
  const content = el("p", who(name), " becomes the convener in your place. Only they can hand the room back.");
  return ask({ title: "Hand the room over?", content, confirm: "Hand over", action });
}

/**
 * @param {Room} room
 * @param {Wire.Member} member
 */
function reissue(room, member) {
  const path = `/members/${encodeURIComponent(member.name)}/reissue`;
  ask({
    title: `Reissue the link of ${isolated(member.name)}?`,
    content: el("p", "The old link stops working at once, and the record notes that you were handed the new one."),
    confirm: "Reissue",
    action: async () => showSeat(room, member, await room.call("POST", path)),
  });
}

/**
 * @param {Room} room
 * @param {string} name
 */
function remove(room, name) {
  const explains = "Their link stops working. What they posted stays, and removing a critic never makes an approval.";
  const question = { title: `Remove ${isolated(name)}?`, explains, label: "Reason (optional)", confirm: "Remove" };
  askWithLine(room, { ...question, danger: true }, "removed", "reason", { name });
}

/**
 * @param {Room} room
 * @param {Wire.MemberView} member
 * @returns {[label: string, action: () => unknown][]}
 */
function choices(room, member) {
  const { can, id, waiting_on, you } = room.view;
  const { name } = member;
  const may = can.members.find((each) => each.name === name);
  const seat = name === you.name ? null : issuedLinks.get(id, name);
  /** @type {[offered: unknown, label: string, action: () => unknown][]} */
  const all = [
    [can.nudge.includes(name), "Nudge", () => nudge(room, name)],
    [may && waiting_on.includes(name) && !member.online, "Copy a reminder", () => remind(room, [member])],
    [seat, "Show their link", () => seat && showSeat(room, member, seat)],
  ];
  for (const role of may?.cast ?? []) {
    all.push([true, role === "convener" ? "Hand the room over" : `Cast as ${role}`, () => cast(room, name, role)]);
  }
  all.push([may?.reissue, "Reissue their link", () => reissue(room, member)]);
  all.push([may?.remove, "Remove from the room", () => remove(room, name)]);
  return all.flatMap(([offered, label, action]) => (offered ? [[label, action]] : []));
}

/**
 * @param {Room} room
 * @param {Wire.MemberView} member
 */
function memberRow(room, member) {
  const { name, roles, kind, online, asks_for } = member;
  const state = progress(room, name);
  const facts = [roles.join(", ") || "observer", kind === "agent" && "agent", online ? "online" : "offline"];
  const manage = () => {
    const buttons = choices(room, member).map(([label, action]) => button(label, () => [dialog.close(), action()]));
    const dialog = openDialog(name, [el("p.muted", seatOrigin(member)), el("div.stack.tight", buttons)]);
  };
  const more = attrs(button(icon("more"), manage, ".quiet.square"), { "aria-label": `Manage ${name}` });
  return el(
    online ? "li.online" : "li",
    avatar(name),
    el(
      "div.grow",
      el("p", who(name), name === room.view.you.name && el("span.muted", " (you)")),
      el("p.muted", facts.filter(Boolean).join(" · ")),
    ),
    asks_for && tag(`Asks to be ${asks_for}`, "accent"),
    state && tag([icon(state.symbol), state.words], state.tone),
    choices(room, member).length > 0 && more,
  );
}

/** @param {Room} room */
export function peoplePane(room) {
  const pane = el("div.scroll.stack");
  room.watch(() => {
    const { members, can, waiting_on } = room.view;
    const states = members.map(({ name }) => progress(room, name));
    redraw(pane, [members, can, waiting_on, states], () => [
      el("ul.list.members", ...members.map((member) => memberRow(room, member))),
      can.admit &&
        actions(
          button([icon("people"), "Invite people"], () => invite(room)),
          button([icon("plus"), "Add an agent"], () => addAgent(room)),
        ),
    ]);
  });
  return attrs(pane, { tabindex: 0, role: "group", "aria-label": "Members" });
}
