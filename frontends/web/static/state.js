// The page's one state. Controls only call `go`. The URL and the panels only follow the state.

import { byId } from "./dom.js";
import { leadingUpTo } from "./timeline.js";

const SAVE_EVERY_MS = 150;

/** The keys that the URL holds, with their defaults. */
const PLACE = {
  page: "debugger",
  run: "",
  versus: "",
  changes: "",
  t: 0,
  start: 0,
  end: 0,
  scroll: 0,
  frames: false,
  follow: false,
  seq: 0,
  other: false,
  /** What the selected input was to bring about, as JSON. */
  want: "",
  entity: "",
  machine: "",
  number: 0,
  filter: "",
  search: "",
  all: false,
  tab: "events",
  words: "",
  /** True to learn from every run in the store. */
  pooled: false,
  /** The map's centre is given in shares of the run's bounds, from their middle. */
  mapZoom: 1,
  mapX: 0,
  mapY: 0,
};

/** A change to one of these is a step that Back undoes. */
const STEPS = /** @type {const} */ (["page", "run", "versus", "changes", "tab"]);

/** The keys that a reload loses. */
const PASSING = {
  runs: /** @type {Listing[] | null} */ (null),
  /** Of the shown run, and of any below it. */
  statuses: /** @type {Status[]} */ ([]),
  /** Why the selected entry came about. */
  explanation: /** @type {Explanation | null} */ (null),
  /** What the Learned tab has found odd in the shown run. */
  oddities: /** @type {Oddity[]} */ ([]),
  /** Changes with the frames that clocks.js knows. */
  framesRevision: "",
  /** True until the HUD and the diagram have turned to the selected entry's entity. */
  wantsLane: false,
  isPlaying: false,
  isForking: false,
  /** What the timeline has room for. */
  pixels: 1,
  firstLane: 0,
  laneCount: 0,
};

/** @typedef {typeof PLACE & typeof PASSING & PageKeys} State */

export const state = /** @type {State} */ ({ ...PLACE, ...PASSING });

/** @type {(() => void)[]} */
const watchers = [];

/**
 * Calls `react` now, and whenever what `read` takes from the state has changed.
 * @template T
 * @param {() => T} read
 * @param {(value: T) => void} react
 */
export function watch(read, react) {
  /** @type {string | null} */
  let seen = null;
  const check = () => {
    const value = read();
    const text = JSON.stringify([value]);
    if (text === seen) return;
    seen = text;
    react(value);
  };
  watchers.push(check);
  check();
}

/**
 * @param {Partial<State>} changes
 * @param {{replace?: boolean}} [options] With `replace`, Back does not undo it.
 */
export function go(changes, { replace = false } = {}) {
  if (!replace && STEPS.some((key) => key in changes && changes[key] !== state[key])) {
    save();
    history.pushState(null, "");
  }
  const [runs, entry, question] = [subject(), selection(), JSON.stringify(whyQuestion())];
  Object.assign(state, changes);
  if (selection() !== entry && !("want" in changes)) state.want = "";
  // What the server said of other runs or of another entry must not outlive them.
  if (JSON.stringify(whyQuestion()) !== question) state.explanation = null;
  if (subject() !== runs) Object.assign(state, { statuses: [], oddities: [] });
  for (const check of watchers) check();
  saveSoon();
}

/** The runs that are shown, as the server's routes take them. */
export const shownRuns = () => ({ run: state.run, versus: state.versus, changes: state.changes });

export const subject = () => JSON.stringify(shownRuns());

const selection = () => `${state.seq} ${state.other}`;

/** A what-if is in no store, so it is counted by itself. */
export const isPooled = () => state.pooled && !state.changes;

/** All that the selected entry's explanation depends on. */
export function whyQuestion() {
  const { seq, other, want } = state;
  return { ...shownRuns(), seq, other, want, pooled: isPooled() };
}

/** Changes whenever a shown run grows, or is opened anew. Empty until the server has answered. */
export const storedRevision = () => state.statuses.map((s) => s.opening + s.entries).join();

/** The same, and it also changes as the server reads a long run into its timeline. */
export const readRevision = () => state.statuses.map((s) => s.opening + s.read).join();

export const duration = () => Math.max(0, ...state.statuses.map((each) => each.duration));

/** Says whether the timeline page is up, with a run that the server has opened. */
export const isOpen = () => state.page === "debugger" && state.statuses.length > 0;

/** Whatever the user does with the playhead stops it from moving by itself. */
export const STOPPED = { follow: false, isPlaying: false };

/** @param {Link} link */
export function goTo({ t, seq, other }) {
  const time = t ?? state.t;
  go({ ...STOPPED, seq, other, wantsLane: seq > 0, t: time, ...leadingUpTo(time, state) });
}

/**
 * Returns the changes that put the playhead at a time, and bring what follows into view.
 * @param {number} t
 */
export function at(t) {
  const { start, end } = state;
  if (end <= start || (start <= t && t <= end)) return { t };
  const from = t - Math.min(0.2 * (end - start), t + 0.02 * (end - start));
  return { t, start: from, end: from + end - start };
}

/**
 * Adds a page's own keys to the URL. Their types go in a `PageKeys` interface.
 * @param {Partial<State>} defaults
 */
export function addKeys(defaults) {
  Object.assign(PLACE, defaults);
  Object.assign(state, { ...defaults, ...placeInUrl() });
}

/**
 * Keeps the input with this id and the key in step.
 * @param {keyof State} key
 */
export function bindField(key) {
  const field = byId(key, HTMLInputElement);
  const property = field.type === "checkbox" ? "checked" : "value";
  field.addEventListener("input", () => go({ [key]: field[property] }));
  watch(
    () => state[key],
    (value) => Object.assign(field, { [property]: value }),
  );
}

let isResting = false;

/** Browsers refuse to rewrite the URL for every frame of a drag. */
function saveSoon() {
  if (isResting || !save()) return;
  isResting = true;
  setTimeout(() => {
    isResting = false;
    saveSoon();
  }, SAVE_EVERY_MS);
}

let saved = "";

/** Writes the URL, and says whether there was anything new to write. */
function save() {
  const values = new Map(Object.entries(state));
  const set = Object.entries(PLACE).filter(([key, fallback]) => values.get(key) !== fallback);
  const hash = `#${new URLSearchParams(set.map(([key]) => [key, `${values.get(key)}`]))}`;
  if (hash === saved) return false;
  saved = hash;
  history.replaceState(null, "", hash);
  return true;
}

/** @returns {Partial<State>} */
function placeInUrl() {
  const given = new URLSearchParams(location.hash.slice(1));
  const read = Object.entries(PLACE).map(([key, fallback]) => {
    const text = given.get(key);
    if (text === null) return [key, fallback];
    if (typeof fallback === "number") return [key, Number.isFinite(+text) ? +text : fallback];
    return [key, typeof fallback === "boolean" ? text === "true" : text];
  });
  return Object.fromEntries(read);
}

// The cookie now stands for the token, which must not go along when the address is shared.
if (location.search) history.replaceState(null, "", location.pathname + location.hash);
Object.assign(state, placeInUrl());
addEventListener("popstate", () => {
  saved = "";
  go({ ...placeInUrl(), isPlaying: false }, { replace: true });
});
