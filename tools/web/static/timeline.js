// The timeline's canvas and its gestures. It moves at once on what it has, and asks for the rest.

import { clamp, el } from "./dom.js";
import { GUTTER, LANE, Painter, RULER } from "./paint.js";
import { curveColour, strongColour, TONES } from "./palette.js";

const SHORTEST_VIEW = 0.05;
const DRAG_FROM = 4;

/**
 * @typedef {object} Listeners
 * @property {() => void} moved The visible times or lanes changed.
 * @property {(time: number) => void} scrubbed
 * @property {(lane: Lane | undefined, seq: number) => void} picked
 */

export class Timeline {
  /** @type {import("./paint.js").Scene} */
  scene = {
    start: 0,
    end: 1,
    scroll: 0,
    playhead: 0,
    duration: 0,
    seq: 0,
    chosen: null,
    data: { total: 0, first: 0, lanes: [], legend: [] },
  };

  /** @type {import("./paint.js").Spot[]} */
  #spots = [];
  #isDirty = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Listeners} listeners
   */
  constructor(canvas, listeners) {
    this.canvas = canvas;
    this.listeners = listeners;
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => {
      const spot = this.#spotAt(event);
      canvas.title = spot?.tip ?? "";
      canvas.style.cursor = event.offsetY < RULER ? "ew-resize" : spot?.seq ? "pointer" : "";
    });
    new ResizeObserver(() => this.#move({})).observe(canvas);
  }

  get pixels() {
    return Math.max(this.canvas.clientWidth - GUTTER, 1);
  }

  get lanesInView() {
    const first = Math.floor(this.scene.scroll / LANE);
    return { first, count: Math.ceil(this.canvas.clientHeight / LANE) + 1 };
  }

  /** @param {Partial<import("./paint.js").Scene>} changes */
  show(changes) {
    Object.assign(this.scene, changes);
    const most = this.scene.data.total * LANE - this.canvas.clientHeight + RULER + 4;
    const scroll = clamp(this.scene.scroll, 0, Math.max(most, 0));
    if (changes.data && scroll !== this.scene.scroll) this.#move({ scroll });
    this.scene.scroll = scroll;
    if (this.#isDirty) return;
    this.#isDirty = true;
    requestAnimationFrame(() => this.#paint());
  }

  /** @type {(start: number, end: number) => void} */
  frame(start, end) {
    const whole = Math.max(this.scene.duration, 1);
    const length = clamp(end - start, SHORTEST_VIEW, Math.max(whole * 1.5, 20));
    const from = clamp(start, -length * 0.02, Math.max(whole - length * 0.1, 0));
    this.#move({ start: from, end: from + length });
  }

  /** @param {number} [until] */
  fit(until = this.scene.duration) {
    const length = Math.max(until, 1);
    this.frame(-length * 0.015, length * 1.015);
  }

  /** @type {(factor: number, around: number) => void} */
  zoom(factor, around) {
    const { start, end } = this.scene;
    const scale = Math.max(factor, SHORTEST_VIEW / (end - start));
    this.frame(around - (around - start) * scale, around + (end - around) * scale);
  }

  /** @param {number} share Of the view's length. */
  pan(share) {
    const { start, end } = this.scene;
    this.frame(start + (end - start) * share, end + (end - start) * share);
  }

  /**
   * Brings a time into view, if it is not.
   * @param {number} time
   */
  reveal(time) {
    const { start, end } = this.scene;
    if (time < start || time > end) this.pan((time - start) / (end - start) - 0.2);
  }

  /** @param {Partial<import("./paint.js").Scene>} changes */
  #move(changes) {
    this.show(changes);
    this.listeners.moved();
  }

  #paint() {
    this.#isDirty = false;
    const { canvas } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const pen = canvas.getContext("2d");
    if (!pen || width <= GUTTER) return;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.#spots = new Painter(pen, this.scene, width, height).paint();
  }

  /** @param {MouseEvent} event */
  #timeAt(event) {
    const { start, end } = this.scene;
    return start + ((event.offsetX - GUTTER) / this.pixels) * (end - start);
  }

  /** @param {MouseEvent} event */
  #spotAt({ offsetX: x, offsetY: y }) {
    if (x < GUTTER || y < RULER) return undefined;
    return this.#spots.findLast((s) => x >= s.x && x <= s.x + s.w && y >= s.y && y <= s.y + s.h);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const unit = event.deltaMode ? LANE : 1;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    if (event.offsetX < GUTTER) this.#move({ scroll: this.scene.scroll + down });
    else if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
      this.pan((across || down) / this.pixels);
    } else this.zoom(Math.exp(down * (event.ctrlKey ? 0.01 : 0.002)), this.#timeAt(event));
  }

  /** @param {PointerEvent} down */
  #press(down) {
    const { canvas } = this;
    const isScrubbing = down.offsetY < RULER;
    const gesture = new AbortController();
    let last = down;
    let hasDragged = false;
    /** @param {PointerEvent} event */
    const drag = (event) => {
      const [across, up] = [last.clientX - event.clientX, last.clientY - event.clientY];
      if (isScrubbing) this.#scrub(event);
      else if (hasDragged || Math.hypot(across, up) >= DRAG_FROM) {
        [hasDragged, last] = [true, event];
        this.show({ scroll: this.scene.scroll + up });
        this.pan(across / this.pixels);
      }
    };
    const release = () => {
      if (!isScrubbing && !hasDragged) this.#click(down);
    };
    canvas.setPointerCapture(down.pointerId);
    canvas.addEventListener("pointermove", drag, gesture);
    canvas.addEventListener("pointerup", release, gesture);
    canvas.addEventListener("lostpointercapture", () => gesture.abort(), gesture);
    drag(down);
  }

  /** @param {MouseEvent} event */
  #scrub(event) {
    const time = Math.round(this.#timeAt(event) * 1000) / 1000;
    this.listeners.scrubbed(clamp(time, 0, this.scene.duration));
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const { data, scroll } = this.scene;
    const lane = data.lanes[Math.floor((event.offsetY - RULER + scroll) / LANE) - data.first];
    const seq = this.#spotAt(event)?.seq ?? 0;
    if (!seq && event.offsetX >= GUTTER) this.#scrub(event);
    this.listeners.picked(lane, seq);
  }
}

/** @type {Partial<Record<Look, string>>} */
const MARK_GLYPHS = { command: "▼", bad: "◆", good: "⬟", warning: "▲", fatal: "✖", milestone: "┃" };

/**
 * Names that are drawn alike share one swatch.
 * @param {LegendKey[]} keys
 */
export function legend(keys) {
  /** @type {Map<string, HTMLElement>} */
  const items = new Map();
  for (const [shape, name, look] of keys) {
    const byTone = shape === "mark" ? TONES[look] : strongColour(look);
    const colour = shape === "curve" ? curveColour(name, look) : byTone;
    const alike = items.get(shape + look + colour);
    if (alike) {
      alike.append(`, ${name}`);
      continue;
    }
    const swatch = el("b", { mark: MARK_GLYPHS[look] ?? "╻", band: "▬", curve: "━" }[shape]);
    swatch.style.color = colour;
    items.set(shape + look + colour, el("span", swatch, name));
  }
  return [...items.values(), el("span.hint", "wheel zooms · drag pans · the ruler scrubs")];
}
