// Playing and stepping, by button and by key.

import { complain } from "./api.js";
import { byId, clamp } from "./dom.js";
import { stepEvent } from "./events.js";
import { go, place } from "./place.js";

const FRAMES_A_SECOND = 60;

/** @param {import("./timeline.js").Timeline} timeline */
export function startTransport(timeline) {
  const speed = byId("speed", HTMLSelectElement);
  const follow = byId("follow", HTMLInputElement);
  let animation = 0;

  /** @param {number} time */
  const seek = (time) => go({ t: clamp(time, 0, timeline.scene.duration) });

  function pause() {
    cancelAnimationFrame(animation);
    animation = 0;
    follow.checked = false;
    byId("play").textContent = "Play";
  }

  function togglePlay() {
    const wasPlaying = animation !== 0;
    pause();
    if (wasPlaying) return;
    if (place.t >= timeline.scene.duration) seek(0);
    byId("play").textContent = "Pause";
    let before = performance.now();
    const tick = () => {
      const now = performance.now();
      seek(Math.round(place.t * 1000 + (now - before) * Number(speed.value)) / 1000);
      before = now;
      if (place.t < timeline.scene.duration) animation = requestAnimationFrame(tick);
      else pause();
    };
    animation = requestAnimationFrame(tick);
  }

  /** @param {number} frames */
  function stepFrames(frames) {
    const exact = place.t * FRAMES_A_SECOND;
    const from = frames > 0 ? Math.floor(exact + 1e-6) : Math.ceil(exact - 1e-6);
    seek((from + frames) / FRAMES_A_SECOND);
  }

  /** @type {(action: () => unknown) => () => void} */
  const paused = (action) => () => {
    pause();
    Promise.resolve(action()).catch(complain);
  };

  /** @type {[button: string, keys: string[], action: () => void][]} */
  const controls = [
    ["play", [" "], togglePlay],
    ["previous-frame", ["ArrowLeft", ","], paused(() => stepFrames(-1))],
    ["next-frame", ["ArrowRight", "."], paused(() => stepFrames(1))],
    ["previous-event", ["ArrowUp"], paused(() => stepEvent(true))],
    ["next-event", ["ArrowDown"], paused(() => stepEvent(false))],
    ["fit", ["f"], () => timeline.fit()],
    ["", ["Home"], paused(() => seek(0))],
    ["", ["End"], paused(() => seek(Infinity))],
    ["", ["w", "+", "="], () => timeline.zoom(0.7, place.t)],
    ["", ["s", "-"], () => timeline.zoom(1 / 0.7, place.t)],
    ["", ["a"], () => timeline.pan(-0.15)],
    ["", ["d"], () => timeline.pan(0.15)],
    ["", ["/"], () => byId("search").focus()],
    ["", ["Escape"], () => go({ seq: 0 })],
  ];
  for (const [button, , action] of controls) {
    if (button) byId(button).addEventListener("click", action);
  }
  addEventListener("keydown", (event) => {
    const field = event.target instanceof HTMLElement && event.target.closest("input, select");
    if (field instanceof HTMLElement && ["Escape", "Enter"].includes(event.key)) field.blur();
    if (field || place.page !== "debugger" || event.ctrlKey || event.metaKey || event.altKey)
      return;
    const control = controls.find(([, keys]) => keys.includes(event.key));
    if (!control) return;
    event.preventDefault();
    control[2]();
  });
  return pause;
}
