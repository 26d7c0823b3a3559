// The exported page, which carries its run with it.

import { byId, el, fill, seconds } from "./dom.js";
import { inspector } from "./inspector.js";
import { looks } from "./palette.js";
import { tablesView } from "./tables.js";
import { legend, Timeline } from "./timeline.js";

const MAX_CAUSES = 12;

/**
 * @type {{duration: number, count: number, lanes: Lane[], more_lanes: number, entries: Entry[],
 *   report: ShownTable[], looks: Looks, legend: LegendKey[]}}
 */
const run = JSON.parse(byId("run").textContent ?? "");
Object.assign(looks, run.looks);

const timeline = new Timeline(byId("timeline", HTMLCanvasElement), {
  moved() {},
  scrubbed: (playhead) => timeline.show({ playhead }),
  picked(_, seq) {
    const entry = run.entries[seq - 1];
    if (entry) pick(entry);
    else if (seq)
      fill(byId("inspector"), el("p.empty", `This file has no details of entry ${seq}.`));
  },
});

/** @param {Entry} entry */
function pick(entry) {
  const { seq, t } = entry.fields;
  /** @type {(effect: Entry) => Entry | undefined} */
  const causeOf = (effect) => run.entries[(effect.fields.cause ?? 0) - 1];
  const causes = [];
  for (let cause = causeOf(entry); cause && causes.length < MAX_CAUSES; cause = causeOf(cause)) {
    causes.unshift(cause);
  }
  const effects = run.entries.filter((each) => each.fields.cause === seq);
  fill(byId("inspector"), ...inspector({ entry, causes, effects, verdict: null }, pick));
  timeline.show({ seq, playhead: t });
  timeline.reveal(t);
}

const notes = [
  `${run.count.toLocaleString()} entries, ${seconds(run.duration)}`,
  run.count > run.entries.length && `details of the first ${run.entries.length.toLocaleString()}`,
  run.more_lanes > 0 && `${run.more_lanes.toLocaleString()} lanes left out`,
];
byId("status").textContent = notes.filter(Boolean).join(", ");
fill(byId("legend"), ...legend(run.legend));
fill(byId("tables"), ...tablesView(run.report));
fill(byId("inspector"), ...inspector(null, pick));
const data = { total: run.lanes.length, first: 0, lanes: run.lanes, legend: run.legend };
timeline.show({ duration: run.duration, data });
timeline.fit();
