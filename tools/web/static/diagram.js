// A machine's states on a ring, with the current one and the ways in and out of it picked out.

import { el, svg } from "./dom.js";
import { colourOf } from "./palette.js";

const [WIDTH, HEIGHT] = [340, 250];
const [HALF_WIDTH, HALF_HEIGHT] = [39, 11];

/** @typedef {{x: number, y: number}} Point */

/**
 * Returns where a line from the middle of a state's box towards a point leaves the box.
 * @type {(middle: Point, towards: Point) => string}
 */
function rim(middle, towards) {
  const [dx, dy] = [towards.x - middle.x, towards.y - middle.y];
  const reach = Math.min((HALF_WIDTH + 3) / Math.abs(dx), (HALF_HEIGHT + 3) / Math.abs(dy));
  return `${middle.x + dx * reach} ${middle.y + dy * reach}`;
}

/** @type {(from: Point, to: Point) => {path: string, middle: Point}} */
function arc(from, to) {
  if (from === to) {
    const side = from.y < HEIGHT / 2 ? -1 : 1;
    const y = from.y + side * HALF_HEIGHT;
    const path = `M ${from.x - 9} ${y} c -10 ${side * 20} 28 ${side * 20} 18 ${side * 2}`;
    return { path, middle: { x: from.x + 32, y: y + side * 11 } };
  }
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  // Short arcs bend furthest, so that their labels clear both boxes.
  const bend = (Math.hypot(dx, dy) < 110 ? -62 : -22) / Math.hypot(dx, dy);
  const control = { x: from.x + dx / 2 + dy * bend, y: from.y + dy / 2 - dx * bend };
  const middle = { x: from.x + dx / 2 + dy * bend * 0.6, y: from.y + dy / 2 - dx * bend * 0.6 };
  return {
    path: `M ${rim(from, control)} Q ${control.x} ${control.y} ${rim(to, control)}`,
    middle,
  };
}

/** @type {(name: string, diagram: Diagram | null) => Element[]} */
export function diagramView(name, diagram) {
  if (!diagram) return [el("h2", "Machine"), el("p.empty", "Click a machine's lane.")];
  const { states, edges, before, now } = diagram;
  /** @param {string} state */
  const at = (state) => {
    const angle = (states.indexOf(state) / states.length) * 2 * Math.PI;
    return { x: WIDTH / 2 + 124 * Math.sin(angle), y: HEIGHT / 2 - 94 * Math.cos(angle) };
  };
  const drawn = edges.map(([source, dest, triggers]) => {
    const from = at(source);
    const role = source === before && dest === now ? "taken" : source === now ? "open" : "idle";
    return { role, triggers, ...arc(from, source === dest ? from : at(dest)) };
  });
  const idle = drawn.filter(({ role }) => role === "idle");
  const lit = drawn.filter(({ role }) => role !== "idle");
  const arrows = [...idle, ...lit].map(({ role, triggers, path }) =>
    svg(
      "path",
      { class: `edge ${role}`, d: path, "marker-end": "url(#tip)" },
      svg("title", {}, triggers),
    ),
  );
  const labels = lit.map(({ role, triggers, middle }) =>
    svg("text", { class: `trigger ${role}`, ...middle }, triggers.replace(/,.*/, "…")),
  );
  const boxes = states.map((state) => {
    const { x, y } = at(state);
    const size = { width: 2 * HALF_WIDTH, height: 2 * HALF_HEIGHT, rx: 6 };
    const box = svg("rect", { x: x - HALF_WIDTH, y: y - HALF_HEIGHT, ...size });
    if (state === now) box.style.fill = colourOf(state);
    const short = state.length > 13 ? `…${state.slice(-12)}` : state;
    const group = { class: state === now ? "state now" : "state" };
    return svg("g", group, svg("title", {}, state), box, svg("text", { x, y }, short));
  });
  const tip = svg(
    "marker",
    {
      id: "tip",
      viewBox: "0 0 8 8",
      refX: 7,
      refY: 4,
      markerWidth: 5,
      markerHeight: 5,
      orient: "auto",
    },
    svg("path", { d: "M0 0L8 4L0 8z", fill: "context-stroke" }),
  );
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}` },
    tip,
    ...arrows,
    ...boxes,
    ...labels,
  );
  return [el("h2", "Machine", el("small", name)), picture];
}
