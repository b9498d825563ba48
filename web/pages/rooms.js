// An account's rooms, those that wait on it first.
import { api } from "../net/api.js";
import { href, reopen, roomPath } from "../route.js";
import { attempt } from "../ui/dialog.js";
import { button, el, icon, link, redraw, said } from "../ui/dom.js";
import { ending } from "../ui/ending.js";
import { patternOf } from "../ui/patterns.js";
import { empty, tag } from "../ui/pieces.js";
import { listed, plainly, time, vacantRole } from "../ui/words.js";
import { heading, page } from "./frame.js";
import { searchBox } from "./search.js";
import { heldSeats } from "./seat.js";

const REFRESH_MS = 15_000;

/** @param {Wire.RoomSummary} room */
function standing(room) {
  if (room.end) {
    const { label, tone } = ending(room.end, room.pattern);
    return tag(label, tone);
  }
  if (room.your_turn) return tag("Your turn", "accent");
  const awaited = listed(room.waiting_on, 2) || vacantRole(room.phase);
  return tag(awaited ? `Waiting for ${awaited}` : plainly(room.phase));
}

/**
 * @param {Wire.RoomSummary} room
 * @param {string} token
 */
function roomRow(room, token) {
  const restore = () =>
    attempt(() => api("PUT", `${roomPath(room.id)}/archived`, token, { archived: false }).then(reopen));
  const progress = room.draft ? `draft ${room.draft}` : "no draft yet";
  const facts = el("p.muted", `${patternOf(room.pattern).name} · ${progress} · `, time(room.updated_at));
  const title = link(said("span", room.title), href({ room: room.id }), ".cover");
  return el("li", el("div.grow", title, facts), room.archived ? button("Restore", restore, ".small") : standing(room));
}

/**
 * @param {Wire.RoomSummary[]} rooms
 * @param {boolean} archived
 * @param {string} token
 */
function groups(rooms, archived, token) {
  if (!rooms.length && archived)
    return empty("archive", "Nothing is archived", "Archive a room from its menu to put it here.");
  if (!rooms.length) {
    const words = "A room holds one piece of work: its drafts, its critics, and the record of what they asked for.";
    return empty(
      "circle",
      "No rooms yet",
      words,
      link("Convene your first room", href({ page: "convene" }), ".button"),
    );
  }
  const groupOf = (/** @type {Wire.RoomSummary} */ room) =>
    room.your_turn ? "Waiting on you" : room.end ? "Finished" : "In progress";
  return ["Waiting on you", "In progress", "Finished"].map((name) => {
    const rows = rooms.filter((room) => groupOf(room) === name).map((room) => roomRow(room, token));
    return rows.length > 0 && el("section.stack.tight", el("h2.eyebrow", name), el("ul.list", rows));
  });
}

/**
 * @param {string} token
 * @param {boolean} archived
 */
export async function roomsPage(token, archived) {
  const list = el("div.stack.loose");
  const refresh = async () => {
    const { rooms } = await api("GET", `/rooms?archived=${archived}`, token);
    redraw(list, rooms, () => groups(rooms, archived, token));
  };
  await refresh();
  const timer = setInterval(() => {
    if (!list.isConnected) clearInterval(timer);
    // A failed refresh leaves the list as it was, and the next one tries again.
    else if (!document.hidden) refresh().catch(() => {});
  }, REFRESH_MS);

  const title = archived ? "Archived rooms" : "Your rooms";
  const convene = link([icon("plus"), "Convene a room"], href({ page: "convene" }), ".button.primary");
  const other = archived ? link("Back to your rooms", "#") : link("Archived rooms", href({ page: "archive" }));
  return page(
    title,
    "column",
    el("div.title-row", heading(title), convene),
    searchBox(""),
    list,
    heldSeats(),
    el("p", other),
  );
}
