// The page's frame: its pages, the choice of run, and the fields that the URL holds.

import { ask, complain } from "./api.js";
import { startDebugger } from "./debugger.js";
import { byId, el, fill, seconds } from "./dom.js";
import { looks } from "./palette.js";
import { bindField, go, place, readUrl, watch } from "./place.js";

const LIST_POLL_MS = 3000;

const runChoice = byId("run", HTMLSelectElement);
const versusChoice = byId("versus", HTMLSelectElement);

/** @type {Listing[]} */
let runs = [];

/** @param {Listing} run */
function option({ id, game, duration, parent, status, observed }) {
  const facts = [
    id,
    observed ? "observed" : game,
    duration === undefined ? status : seconds(duration),
  ];
  return new Option([...facts, parent && `fork of ${parent}`].filter(Boolean).join(" · "), id);
}

/** @param {string} run */
function openRun(run) {
  const parent = runs.find((each) => each.id === run)?.parent;
  const versus = runs.find((each) => each.id === parent)?.id ?? "";
  go({ run, versus, t: 0, start: 0, end: 0, seq: 0, entity: "", machine: "", number: 0 });
}

async function listRuns() {
  /** @type {Listing[]} */
  const listed = await ask("runs");
  /** @param {Listing[]} list */
  const outline = (list) => list.map((run) => run.id + run.status).join();
  const hasChanged = outline(listed) !== outline(runs);
  // Each session of an observed game is a new run, and whoever watches the last wants the next.
  const [last, next] = [runs[0], listed[0]];
  const isNextSession =
    next?.observed &&
    last?.observed &&
    last.id === place.run &&
    next.id !== last.id &&
    next.status === "unclosed";
  runs = listed;
  if (!runs.length) byId("status").textContent = "No runs yet. `hitstop demo` records one.";
  if (next && (!place.run || isNextSession)) openRun(next.id);
  if (hasChanged) showChoices();
}

function showChoices() {
  fill(runChoice, ...runs.map(option)).value = place.run;
  const others = runs.filter((run) => run.id !== place.run).map(option);
  fill(versusChoice, new Option("nothing", ""), ...others).value = place.versus;
}

/** @param {"page" | "tab"} key */
function bindButtons(key) {
  const buttons = [...document.querySelectorAll(`[data-${key}]`)];
  /** @param {Element} button */
  const valueOn = (button) => button.getAttribute(`data-${key}`) ?? "";
  const show = () => {
    for (const button of buttons)
      button.classList.toggle("selected", valueOn(button) === place[key]);
  };
  for (const button of buttons)
    button.addEventListener("click", () => go({ [key]: valueOn(button) }));
  watch([key], show);
  show();
}

function showPage() {
  const pages = [...document.querySelectorAll("main")];
  if (!pages.some((page) => page.id === place.page)) return go({ page: "debugger" });
  for (const page of pages) page.hidden = page.id !== place.page;
}

/** @param {Setup["pages"][number]} page */
async function addPage({ name, title }) {
  const button = el("button", title);
  button.dataset.page = name;
  byId("pages").append(button);
  await (await import(`./${name}.js`)).start();
}

/** @type {Setup} */
const setup = await ask("setup");
Object.assign(looks, setup.looks);
for (const page of setup.pages) await addPage(page);
bindButtons("page");
bindButtons("tab");
for (const key of /** @type {const} */ (["filter", "search", "all"])) bindField(key);
runChoice.addEventListener("change", () => openRun(runChoice.value));
versusChoice.addEventListener("change", () => go({ versus: versusChoice.value }));
watch(["run", "versus"], showChoices);
watch(["page"], showPage);
showPage();
startDebugger();
readUrl();
addEventListener("hashchange", () => location.reload());
listRuns().catch(complain);
setInterval(() => listRuns().catch(complain), LIST_POLL_MS);
