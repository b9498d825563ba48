// Says that it is your turn where you will notice: in the tab's title, and in a notification if you asked for one.
import { device } from "../net/shelf.js";
import { toast } from "../ui/dialog.js";
import { standing } from "./standing.js";

/** @import { Room } from "./room.js" */

/** Browsers offer notifications only on HTTPS and on this computer's own address. */
export const canNotify = () => isSecureContext && "Notification" in window;

export const notifies = () => canNotify() && Notification.permission === "granted" && device.get("notify") === true;

export async function toggleNotifications() {
  const wanted = !notifies();
  const allowed = wanted && (await Notification.requestPermission()) === "granted";
  device.set("notify", allowed);
  if (allowed) toast("You will be notified when it is your turn, while this tab is open.");
  else toast(wanted ? "The browser blocks notifications from this site." : "Notifications are off.");
}

/**
 * @param {Room} room
 * @param {AbortSignal} signal
 */
export function attend(room, signal) {
  const occasion = () => `${room.view.turn.about} ${room.view.nudged.includes(room.view.you.name)}`;
  let told = room.awaited ? occasion() : "";
  const tell = () => {
    const { view } = room;
    const yours = room.awaited && !room.shutOut;
    const { headline } = standing(room);
    document.title = `${yours ? "● Your turn · " : view.end ? `${headline} · ` : ""}${view.title} · critroom`;
    if (!yours || told === occasion()) return;
    told = occasion();
    if (!notifies() || document.hasFocus()) return;
    try {
      new Notification(headline, { body: view.title, tag: `${view.id}/${view.you.name}` }).onclick = () => focus();
    } catch {
      // Chrome on Android notifies only through a service worker. The title still says it.
    }
  };
  room.addEventListener("change", tell, { signal });
  tell();
}
