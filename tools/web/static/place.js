// Where the user is. It lives in the URL, so that a link shows a teammate the same thing.

import { byId } from "./dom.js";

const DEFAULTS = {
  page: "debugger",
  run: "",
  versus: "",
  t: 0,
  start: 0,
  end: 0,
  seq: 0,
  entity: "",
  machine: "",
  number: 0,
  filter: "",
  search: "",
  all: false,
  tab: "events",
};

/** @typedef {typeof DEFAULTS & PageKeys} Place */

export const place = /** @type {Place} */ ({ ...DEFAULTS });

/** @type {[(keyof Place)[], () => void][]} */
const watchers = [];

/** @type {ReturnType<typeof setTimeout> | undefined} */
let saving;

/** @type {(keys: (keyof Place)[], react: () => void) => void} */
export const watch = (keys, react) => void watchers.push([keys, react]);

/**
 * Adds a page's own keys to the URL. Its types go in a `PageKeys` interface.
 * @param {Partial<Place>} defaults
 */
export function addKeys(defaults) {
  Object.assign(DEFAULTS, defaults);
  Object.assign(place, defaults);
}

/** @param {Partial<Place>} changes */
export function go(changes) {
  const before = { ...place };
  Object.assign(place, changes);
  for (const [keys, react] of watchers) {
    if (keys.some((key) => place[key] !== before[key])) react();
  }
  // Browsers refuse to rewrite the URL for every frame of a drag.
  if (saving === undefined) saving = setTimeout(save, 150);
}

function save() {
  saving = undefined;
  const defaults = new Map(Object.entries(DEFAULTS));
  const set = Object.entries(place).filter(([key, value]) => value !== defaults.get(key));
  history.replaceState(null, "", `#${new URLSearchParams(set.map(([k, v]) => [k, `${v}`]))}`);
}

export function readUrl() {
  const given = new URLSearchParams(location.hash.slice(1));
  const read = Object.entries(DEFAULTS).map(([key, fallback]) => {
    const text = given.get(key);
    if (text === null) return [key, fallback];
    if (typeof fallback === "number") return [key, Number.isFinite(+text) ? +text : fallback];
    return [key, typeof fallback === "boolean" ? text === "true" : text];
  });
  go(Object.fromEntries(read));
}

/**
 * Keeps the input with this id and the key in step.
 * @param {keyof Place} key
 */
export function bindField(key) {
  const field = byId(key, HTMLInputElement);
  const property = field.type === "checkbox" ? "checked" : "value";
  field.addEventListener("input", () => go({ [key]: field[property] }));
  watch([key], () => Object.assign(field, { [property]: place[key] }));
}
