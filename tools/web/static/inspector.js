// An entry as a line in a list, and one entry in full.

import { el, fieldList } from "./dom.js";
import { TONES } from "./palette.js";

/**
 * @param {Entry} entry
 * @param {(entry: Entry) => void} pick
 */
export function entryLine(entry, pick) {
  const { seq, t, entity } = entry.fields;
  const line = el(
    "button.entry",
    el("span.number", `${seq}`),
    el("span.number", t.toFixed(3)),
    el("span.who", entity ?? "world"),
    el("span.what", entry.text),
  );
  line.dataset.seq = `${seq}`;
  line.title = entry.text;
  if (entry.look !== "plain") line.style.setProperty("--mark", TONES[entry.look]);
  line.addEventListener("click", () => pick(entry));
  return line;
}

/**
 * @param {Explanation | null} found
 * @param {(entry: Entry) => void} pick
 */
export function inspector(found, pick) {
  if (!found)
    return [el("p.empty", "Click a bar, a mark or an event to see its fields and causes.")];
  const { entry, causes, effects, verdict } = found;
  /** @type {(title: string, entries: Entry[]) => HTMLElement[]} */
  const group = (title, entries) =>
    entries.length ? [el("h2", title), ...entries.map((each) => entryLine(each, pick))] : [];
  return [
    el("h3", `${entry.fields.entity ?? "world"} ${entry.text}`),
    verdict ? el("p.verdict", verdict) : null,
    ...group("Because", causes),
    ...group("It led to", effects),
    el("h2", "Fields"),
    fieldList(entry.fields),
  ];
}
