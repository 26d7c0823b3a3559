import { el } from "./dom.js";

/** @type {(kind: string, share: number, label: string, value?: string) => HTMLElement} */
function meter(kind, share, label, value = "") {
  const level = el("i");
  level.style.width = `${Math.min(share, 1) * 100}%`;
  return el(`div.meter.${kind}`, level, el("span", label), el("span", value));
}

/** @param {HudRow} row */
function meters(row) {
  const { health = 0, max_health: most } = row;
  const gauges = Object.entries(row.gauges ?? {}).map(([id, gauge]) => {
    const value = row.resources?.[id] ?? 0;
    return meter("resource", value / (gauge.max_value || 1), gauge.name, value.toFixed(0));
  });
  return [
    most !== undefined && meter("health", health / most, row.name ?? "", `${health} / ${most}`),
    ...gauges,
    row.skill_name && meter("cast", row.cast_progress ?? 0, row.skill_name, row.states.skill),
    row.light !== undefined && meter("light", row.alpha ?? 0, "light", row.light.toFixed(2)),
  ];
}

/** @param {HudRow} row */
function chips(row) {
  const counts = {
    phase: row.phase,
    score: row.score,
    lanterns: row.lanterns_free,
    soul: row.soul_power,
    spirit: row.spirit_power,
  };
  const known = Object.entries(counts).filter(([, count]) => count !== undefined);
  const states = known.length ? [] : Object.entries(row.states);
  return [
    row.health === 0 && el("span.bad", "dead"),
    ...[...known, ...states].map(([name, value]) => el("span", `${name} ${value}`)),
    row.hitbox && el("span.bad", "hitbox on"),
    row.staggered && el("span.warn", "staggered"),
    ...(row.weak_points ?? []).map((point) =>
      el("span.good", `${point.part ?? "full body"} ×${point.multiplier}`),
    ),
    row.prompt && el("span.warn", row.prompt),
    row.notification && el("span", row.notification),
  ];
}

/** @param {Moment} moment */
export function hudView({ hud, more }) {
  const cards = hud.map(([entity, row]) =>
    el(
      "div.card",
      el("h3", entity, el("small", row.kind)),
      ...meters(row),
      el("div.chips", ...chips(row)),
    ),
  );
  return [
    el("h2", "HUD at the playhead"),
    ...cards,
    more > 0 && el("p.dim", `and ${more.toLocaleString()} more: filter to find one`),
  ];
}
