export const INK = {
  text: "#dde2ea",
  dim: "#8791a3",
  grid: "#ffffff0d",
  ruler: "#1a1e26",
  stage: "#12151b",
  entity: "#1c212b",
  chosen: "#ffffff12",
  playhead: "#ffd24d",
  window: "#46d68c",
  dense: "#4a5368",
  health: "#e5626b",
  resource: "#c58cf0",
};

/** @type {Record<string, string>} */
export const MARKS = {
  command: "#5cc8e8",
  event: "#8791a3",
  phase: "#ffffff",
  defense: "#46d68c",
  refusal: "#f5b841",
  hit: "#ff5d66",
  death: "#ff5d66",
};

/** @type {Record<string, string>} */
const STATES = {
  windup: "#3b6bb0",
  active: "#3f9bff",
  recovery: "#34486b",
  casting: "#5b58b8",
  delay: "#454b58",
  resting: "#454b58",
  waiting: "#454b58",
  pending: "#3d5a4c",
  open: "#268a58",
  staggered: "#b0801f",
  perfect_parry: "#19a596",
  parry: "#1f756f",
  dodge: "#19859f",
  block: "#5a6b86",
  scheduled: "#4d3f63",
  standing: "#74499b",
  flying: "#8d7a2e",
  alive: "#a3761c",
  recalling: "#665228",
  executing: "#9a5a3c",
};

/** States in which nothing is going on, which are drawn as a thin line. */
export const QUIET = new Set(["idle", "ready", "free", "steady"]);

/** @param {string} state */
export function colourOf(state) {
  if (Object.hasOwn(STATES, state)) return STATES[state] ?? "";
  const hue = [...state].reduce((sum, letter) => (sum * 37 + letter.charCodeAt(0)) % 360, 7);
  return `hsl(${hue} 38% 40%)`;
}
