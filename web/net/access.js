// Who this browser is: the account that is signed in, and the seats that its links have opened.
import { device, tab } from "./shelf.js";

/** @typedef {{ room: string, name: string, title: string, token: string }} HeldSeat */

export const account = {
  /** @returns {string | null} */
  token: () => device.get("account"),
  /** @param {string} token */
  signIn: (token) => device.set("account", token),
  signOut() {
    device.remove("account");
    for (const key of tab.keys("issued/")) tab.remove(key);
  },
};

export const seats = {
  /**
   * @param {string} [room]
   * @returns {HeldSeat[]}
   */
  held: (room) => device.keys(room ? `seat/${room}/` : "seat/").flatMap((key) => device.get(key) ?? []),
  /** @param {HeldSeat} seat */
  hold: (seat) => device.set(`seat/${seat.room}/${seat.name}`, seat),
  /** @param {HeldSeat} seat */
  forget: (seat) => device.remove(`seat/${seat.room}/${seat.name}`),
};

/** The links that a convener was handed. The server shows each only once, so they stay at hand while the tab lasts. */
export const issuedLinks = {
  /**
   * @param {string} room
   * @param {string} name
   * @returns {Wire.Seat | null}
   */
  get: (room, name) => tab.get(`issued/${room}/${name}`),
  /**
   * @param {string} room
   * @param {string} name
   * @param {Wire.Seat} seat
   */
  set: (room, name, seat) => tab.set(`issued/${room}/${name}`, seat),
};
