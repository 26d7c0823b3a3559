import { byId } from "./dom.js";

/**
 * @param {string} name
 * @param {Record<string, string | number | boolean | null>} [query]
 * @param {Blob} [body]
 */
export async function ask(name, query = {}, body = undefined) {
  const given = Object.entries(query).filter(([, value]) => value !== null);
  const search = new URLSearchParams(given.map(([key, value]) => [key, `${value}`]));
  const response = await fetch(`api/${name}?${search}`, body && { method: "POST", body });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** @type {ReturnType<typeof setTimeout> | undefined} */
let fading;

/** @param {unknown} error */
export function complain(error) {
  const isOffline = error instanceof TypeError && /fetch|load/i.test(error.message);
  const message = error instanceof Error ? error.message : `${error}`;
  byId("error").textContent = isOffline ? "The server does not answer." : message;
  clearTimeout(fading);
  fading = setTimeout(() => byId("error").replaceChildren(), 5000);
}

/**
 * Returns a function that starts the job, or if it is running, has it run once more afterwards.
 * So a drag asks the server no faster than it answers.
 * @param {() => Promise<void>} job
 */
export function oneAtATime(job) {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await job().catch(complain);
    }
    isRunning = false;
  };
}
