// The debugger: joins the timeline and its panels to the place in the URL.

import { ask, complain, oneAtATime } from "./api.js";
import { diagramView } from "./diagram.js";
import { byId, el, fill, seconds } from "./dom.js";
import { noteSelected, pick, showEvents } from "./events.js";
import { hudView } from "./hud.js";
import { inspector } from "./inspector.js";
import { looks } from "./palette.js";
import { go, place, watch } from "./place.js";
import { tablesView } from "./tables.js";
import { legend, Timeline } from "./timeline.js";
import { startTransport } from "./transport.js";

const LIVE_POLL_MS = 250;
const OPENING_SECONDS = 30;
const SPARE_LANES = 8;

const follow = byId("follow", HTMLInputElement);

const timeline = new Timeline(byId("timeline", HTMLCanvasElement), {
  moved() {
    /** @param {number} time */
    const short = (time) => Number(time.toFixed(4));
    if (status) go({ start: short(timeline.scene.start), end: short(timeline.scene.end) });
    showLanes();
  },
  scrubbed(t) {
    pause();
    go({ t });
  },
  picked(lane, seq) {
    if (lane?.machine) go({ entity: lane.entity, machine: lane.machine, number: lane.number });
    if (!seq) return;
    pause();
    ask("why", { run: place.run, seq }).then((found) => pick(found.entry), complain);
  },
});
const pause = startTransport(timeline);

/** @type {Status | null} */
let status = null;

const showLanes = oneAtATime(async () => {
  if (!status || place.page !== "debugger") return;
  const { run, versus, filter } = place;
  const { start, end } = timeline.scene;
  const { first, count } = timeline.lanesInView;
  // Half a view more on either side, so that a pan has something to draw at once.
  const spare = (end - start) / 2;
  /** @type {Lanes} */
  const data = await ask("lanes", {
    run,
    versus,
    filter,
    start: start - spare,
    end: end + spare,
    pixels: Math.min(2 * timeline.pixels, 20000),
    first: Math.max(first - SPARE_LANES, 0),
    count: Math.min(count + 2 * SPARE_LANES, 200),
  });
  if (run !== place.run) return;
  timeline.show({ data });
  fill(byId("legend"), ...legend(data.legend));
  const machines = data.lanes.filter((lane) => lane.machine);
  const lane =
    machines.find((each) => looks.main_machines.includes(each.machine ?? "")) ?? machines[0];
  if (!place.machine && lane?.machine) go({ entity: lane.entity, machine: lane.machine });
});

const showMoment = oneAtATime(async () => {
  if (!status) return;
  const { run, t, entity, machine, number, filter } = place;
  /** @type {Moment} */
  const moment = await ask("moment", { run, at: t, entity, machine, number, filter });
  fill(byId("hud"), ...hudView(moment));
  fill(byId("diagram"), ...diagramView(`${entity} · ${machine}`, moment.diagram));
});

const showSelection = oneAtATime(async () => {
  const { run, seq } = place;
  /** @type {Explanation | null} */
  const found = seq && run ? await ask("why", { run, seq }) : null;
  fill(byId("inspector"), ...inspector(found, pick));
  if (seq === place.seq) noteSelected(found?.entry ?? null);
});

const showTab = oneAtATime(async () => {
  const { run, versus, tab } = place;
  byId("events").hidden = tab !== "events";
  byId("tables").hidden = tab === "events";
  if (tab === "events" || !run) return showEvents();
  if (tab === "diff" && !versus) {
    fill(byId("tables"), el("p.empty", "Pick a run to lay this one over."));
    return;
  }
  fill(byId("tables"), el("p.empty", "Reading the run…"));
  const tables = await ask(tab === "diff" ? "diff" : "report", { run, versus });
  fill(byId("tables"), ...tablesView(tables));
});

/** @type {ReturnType<typeof setTimeout> | undefined} */
let polling;

/** Has the server read on, until it has the whole of a closed run. */
const readOn = oneAtATime(async () => {
  clearTimeout(polling);
  const { run, versus } = place;
  if (!run) return;
  /** @type {Status[]} */
  const statuses = await ask("status", { run, versus });
  const [own] = statuses;
  if (!own || run !== place.run) return;
  const [isNew, hasGrown] = [status === null, status?.read !== own.read];
  const isReading = statuses.some((each) => each.read < each.entries);
  status = own;
  timeline.show({ duration: Math.max(...statuses.map((each) => each.duration)) });
  if (isNew) open(own);
  const progress = isReading ? `, reading ${Math.floor((100 * own.read) / own.entries)}%` : "";
  const size = `${own.entries.toLocaleString()} entries, ${seconds(own.duration)}`;
  byId("status").textContent = `${size}${own.closed ? "" : ", unclosed"}${progress}`;
  byId("following").hidden = own.closed;
  if (follow.checked) go({ t: own.duration });
  if (hasGrown || versus) for (const show of [showLanes, showMoment, showEvents]) show();
  if (isReading || statuses.some((each) => !each.closed)) {
    polling = setTimeout(readOn, isReading ? 0 : LIVE_POLL_MS);
  }
});

/** @param {Status} opened */
function open(opened) {
  follow.checked = !opened.closed && !place.t;
  if (place.end > place.start) timeline.frame(place.start, place.end);
  else
    timeline.fit(opened.closed ? Math.min(opened.duration, OPENING_SECONDS) : OPENING_SECONDS / 2);
  showPlayhead();
}

function showPlayhead() {
  const frame = Math.floor(place.t * 60 + 1e-6);
  fill(byId("clock"), `${place.t.toFixed(3)} s`, el("small", `frame ${frame}`));
  timeline.show({ playhead: place.t });
  if (status) timeline.reveal(place.t);
}

export function startDebugger() {
  watch(["run"], () => {
    status = null;
    pause();
    timeline.show({ data: { total: 0, first: 0, lanes: [], legend: [] }, scroll: 0 });
  });
  watch(["run", "versus"], readOn);
  watch(["versus", "filter", "page"], showLanes);
  watch(["t"], showPlayhead);
  watch(["t", "entity", "machine", "number", "filter"], showMoment);
  watch(["t", "search", "all"], showEvents);
  watch(["run", "seq"], showSelection);
  watch(["run", "versus", "tab"], showTab);
  watch(["seq", "entity", "machine", "number"], () =>
    timeline.show({ seq: place.seq, chosen: place }),
  );
  for (const show of [showPlayhead, showSelection, showTab]) show();
}
