// Asks the server, and keeps each panel's answer up to date with the state.

import { byId, el, fill } from "./dom.js";
import { storedRevision, subject, watch } from "./state.js";

const RETRY_MS = 1000;
const NOTICE_MS = 8000;
/** While a run grows, a panel waits this many times as long as its last answer took. */
const REST_FACTOR = 4;

/** @typedef {Record<string, string | number | boolean | null>} Query */

/** The store has no such run. */
export class MissingRun extends Error {}

/** @type {(name: string, query?: Query, body?: Blob) => Promise<any>} */
export async function ask(name, query = {}, body = undefined) {
  const given = Object.entries(query).filter(([, value]) => value !== null);
  const search = new URLSearchParams(given.map(([key, value]) => [key, `${value}`]));
  const response = await fetch(`api/${name}?${search}`, body && { method: "POST", body }).catch(
    () => Promise.reject(new Error("The server does not answer. The page goes on when it does.")),
  );
  if (response.status >= 500) throw new Error("The server failed. Its terminal says why.");
  if (response.status === 403) throw new Error(await response.text());
  const answer = await response.json();
  if (!response.ok) throw new (response.status === 404 ? MissingRun : Error)(answer.error);
  return answer;
}

/** @type {Map<unknown, string>} */
const problems = new Map();

/**
 * Shows what is wrong with something, or with null, that nothing is any more.
 * @type {(source: unknown, error: unknown) => void}
 */
function report(source, error) {
  if (error) problems.set(source, error instanceof Error ? error.message : `${error}`);
  else if (!problems.delete(source)) return;
  fill(byId("error"), ...[...new Set(problems.values())].map((text) => el("p", text)));
}

/**
 * Shows an error for a while.
 * @param {unknown} error
 */
export function complain(error) {
  const notice = Symbol();
  report(notice, error);
  setTimeout(() => report(notice, null), NOTICE_MS);
}

/**
 * Shows a note until it is closed, or another takes its place. With no text, it shows none.
 * @param {string} text
 */
export function tell(text) {
  const close = el("button", "×");
  close.title = "Close this note";
  close.addEventListener("click", () => tell(""));
  fill(byId("note"), text && el("p", text), text && close);
}

/**
 * Keeps a panel showing the answer to a question that follows from the state.
 *
 * It asks again when the question changes, when the run grows, and after a failure, but never
 * faster than the server answers. An answer that is the same as the last is not shown again.
 * @template Q, A
 * @param {object} panel
 * @param {() => Q | null} panel.question Null while there is nothing to ask.
 * @param {(question: Q) => Promise<A>} panel.answer
 * @param {(answer: A, question: Q) => void} panel.show
 * @param {() => void} [panel.clear] Called once what it shows is of other runs.
 * @param {(answer: A) => number} [panel.poll] The milliseconds after which to ask again anyway.
 * @param {() => string} [panel.revision] Changes when the same question may have a new answer.
 */
export function keepShowing({ question, answer, show, clear, poll, revision = storedRevision }) {
  let [isAsking, isWanted, shown, restUntil, askedRevision] = [false, false, "", 0, ""];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  async function refresh() {
    clearTimeout(timer);
    isWanted = true;
    if (isAsking) return;
    isAsking = true;
    // Let the rest of this change to the state happen first.
    await null;
    [isWanted, askedRevision] = [false, revision()];
    const delay = await askOnce();
    isAsking = false;
    if (isWanted) refresh();
    else if (delay !== undefined) askIn(delay);
    else catchUp();
  }

  function catchUp() {
    if (poll || isAsking || revision() === askedRevision) return;
    askIn(shown ? restUntil - performance.now() : 0);
  }

  /** @param {number} delay */
  function askIn(delay) {
    clearTimeout(timer);
    timer = setTimeout(refresh, delay);
  }

  async function askOnce() {
    const [asked, about, began] = [question(), subject(), performance.now()];
    if (asked === null) return void report(refresh, null);
    try {
      const found = await answer(asked);
      report(refresh, null);
      restUntil = performance.now() + REST_FACTOR * (performance.now() - began);
      if (about !== subject() || question() === null) return 0;
      const text = JSON.stringify([asked, found]);
      if (text !== shown) show(found, asked);
      shown = text;
      return poll?.(found);
    } catch (error) {
      report(refresh, error);
      return RETRY_MS;
    }
  }

  watch(subject, () => {
    shown = "";
    clear?.();
    refresh();
  });
  watch(question, () => {
    shown = "";
    refresh();
  });
  watch(revision, catchUp);
}
