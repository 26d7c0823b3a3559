import { el } from "./dom.js";

/** @param {ShownTable[]} tables */
export function tablesView(tables) {
  if (!tables.length) return [el("p.empty", "There is nothing to report.")];
  return tables.map(({ title, columns, rows, more }) =>
    el(
      "section",
      el("h2", title),
      el(
        "table",
        columns.some(Boolean) && el("tr", ...columns.map((name) => el("th", name))),
        ...rows.map((row) => el("tr", ...row.map((cell) => el("td", cell)))),
      ),
      more > 0 && el("p.dim", `and ${more.toLocaleString()} more`),
    ),
  );
}
