// The workbench in a browser's tab. It asks the server, and keeps the work in the browser's own storage.
import { mount } from "./app.js";

const WORK = "cupcap work", TOKEN = "cupcap token", GIVEN = "cupcap given";
let token = new URLSearchParams(location.search).get("token");

// A tab has its own work, and a new tab starts from the latest.
const recall = (key) => sessionStorage.getItem(key) ?? localStorage.getItem(key);

function remember(key, value) {
  sessionStorage.setItem(key, value);
  localStorage.setItem(key, value);
}

// A restarted server has a new token, which reaches the old tabs once its address has been opened.
addEventListener("storage", (event) => {
  if (event.key !== TOKEN || !event.newValue) return;
  token = event.newValue;
  history.replaceState(null, "", `/?token=${token}`);
});

async function ask(request) {
  const away = (message) => Object.assign(new Error(message), { isAway: true });
  let response;
  try {
    response = await fetch(`/${token}/ask`, { method: "POST", body: JSON.stringify(request) });
  } catch {
    throw away("The server has stopped. Run cupcap workbench again, and your work will be there.");
  }
  if (response.ok) return response.json();
  if (response.status === 500) throw new Error("cupcap failed at this. The terminal says why.");
  throw response.status === 403 ? away(await response.text()) : new Error(await response.text());
}

let kept = {}, hasNewFiles = true;
try {
  kept = JSON.parse(recall(WORK)) ?? {};
  hasNewFiles = recall(GIVEN) !== document.body.dataset.given;
  remember(GIVEN, document.body.dataset.given);
  localStorage.setItem(TOKEN, token);
} catch {
  // Storage may be turned off. The first attempt to keep the work will say so.
}

mount(document.body, {
  ask,
  kept,
  keep: (state) => remember(WORK, JSON.stringify(state)),
  first: hasNewFiles ? "start" : "show",
  keys: document,
});
