// The list of events around the playhead.

import { ask, oneAtATime } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { entryLine } from "./inspector.js";
import { go, place } from "./place.js";

const [LINES_BEFORE, LINES_AFTER] = [25, 50];

/** @param {Entry} entry */
export const pick = ({ fields }) => go({ seq: fields.seq, t: fields.t });

/** @type {Entry | null} */
let selected = null;

/** @param {Entry | null} entry */
export function noteSelected(entry) {
  selected = entry;
  showEvents();
}

/** The playhead stands after its instant's last entry, unless one of them is selected. */
const position = () => (selected?.fields.t === place.t ? selected.fields.seq : null);

/**
 * Returns the nearest entries that fit the search. A rare word takes the server several goes.
 * @type {(after: number | null, backward: boolean, most: number) =>
 *   Promise<{found: Entry[], isCutShort: boolean}>}
 */
async function nearest(after, backward, most) {
  const { run, search, t, all } = place;
  const query = { run, at: t, backward, words: search, brief: !all };
  /** @type {Entry[]} */
  const found = [];
  let next = after;
  do {
    const page = await ask("entries", { ...query, after: next, most: most - found.length });
    found.push(...page.entries);
    next = page.next;
    if (next !== null && !found.length) fill(byId("events"), el("p.empty", "Searching…"));
  } while (next !== null && !found.length && place.search === search && place.run === run);
  return { found, isCutShort: next !== null && found.length < most };
}

/** @type {Promise<void>} */
let stepping = Promise.resolve();

/** @param {boolean} backward */
export function stepEvent(backward) {
  const step = async () => {
    const from = position();
    const [entry] = (await nearest(from && backward ? from - 1 : from, backward, 1)).found;
    if (!entry) return;
    selected = entry;
    pick(entry);
  };
  // In turn, so that three quick presses make three steps.
  stepping = stepping.then(step, step);
  return stepping;
}

export const showEvents = oneAtATime(async () => {
  if (place.tab !== "events" || !place.run) return;
  const [past, future] = await Promise.all([
    nearest(position(), true, LINES_BEFORE),
    nearest(position(), false, LINES_AFTER),
  ]);
  /** @param {Entry} entry */
  const line = (entry) => {
    const made = entryLine(entry, pick);
    made.classList.toggle("selected", entry.fields.seq === place.seq);
    return made;
  };
  const now = el("hr");
  /** @param {{isCutShort: boolean}} side */
  const hint = (side) => side.isCutShort && el("p.dim", "Up and Down search further.");
  const lines = [...past.found.reverse().map(line), now, ...future.found.map(line)];
  const list = fill(byId("events"), hint(past), ...lines, hint(future));
  if (lines.length === 1) fill(list, el("p.empty", "No event fits."));
  list.scrollTop = now.offsetTop - list.clientHeight / 2;
});
