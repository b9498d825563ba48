// The address of each page. All of it is in the fragment, which no server or log ever sees.

/** @param {Record<string, string | number | null | undefined>} route */
export function href(route) {
  const given = Object.entries(route).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return `#${new URLSearchParams(given)}`;
}

export const currentRoute = () => new URLSearchParams(location.hash.slice(1));

/**
 * Changes the address without leaving the page or adding to the history.
 * @param {Parameters<typeof href>[0]} route
 */
export const rewrite = (route) => history.replaceState(null, "", href(route));

/** Builds the page of the present address again. */
export const reopen = () => dispatchEvent(new HashChangeEvent("hashchange"));

/** @param {string} room */
export const roomPath = (room) => `/rooms/${encodeURIComponent(room)}`;
