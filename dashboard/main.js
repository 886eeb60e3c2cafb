// Chooses the view by the address, and keeps it up to date.
import { get, hasToken, Refusal, setToken, setUsualShard } from "./api.js";
import { decisionsView, decisionView } from "./decisions.js";
import { h, patch } from "./dom.js";
import { fleetView } from "./fleet.js";
import { clock, count } from "./format.js";
import { jobsView, jobView } from "./jobs.js";
import { forecastView, lendingView } from "./lending.js";
import { linksView, linkView } from "./links.js";
import { matrixView } from "./matrix.js";
import { migrationsView, migrationView } from "./migrations.js";
import { nodesView, nodeView } from "./nodes.js";
import { poolsView } from "./pools.js";
import { address, currentRoute } from "./route.js";

/** @typedef {import("./route.js").View} View */

/** @type {{id: string, label: string, list: () => View, item?: (name: string) => View}[]} */
const sections = [
  { id: "", label: "Fleet", list: fleetView },
  { id: "jobs", label: "Queue", list: jobsView, item: jobView },
  { id: "links", label: "Links", list: linksView, item: linkView },
  { id: "nodes", label: "Nodes", list: nodesView, item: nodeView },
  { id: "matrix", label: "Matrix", list: matrixView },
  { id: "pools", label: "Pools", list: poolsView },

  { id: "migrations", label: "Migrations", list: migrationsView, item: migrationView },
  { id: "decisions", label: "Decisions", list: decisionsView, item: decisionView },
  { id: "lending", label: "Lending", list: lendingView, item: forecastView },
];

const pauseMs = 1000;
/** A page waits so many times as long as its update took, which spares a large shard. */
const restFactor = 4;
/** With no new tick a view is still drawn this often, for the ages in it. */
const idleMs = 5000;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const content = element("content");

/** @type {View | undefined} */
let view;
let shownPath = "";
let live = true;
let drawn = { tick: -1, at: 0 };
let timer = 0;
let busy = false;
let again = false;

/** @param {import("./dom.js").Child[]} words */
function notify(...words) {
  patch(element("notice"), words.length > 0 && h("p", {}, ...words));
}

function askForToken() {
  const field = h("input", { type: "password", autocomplete: "current-password", required: true });
  const form = h(
    "form",
    { class: "sign-in" },
    h("h1", {}, "Sign in"),
    h("p", {}, hasToken() ? "That token is not known." : "This Weir needs one of its tokens."),
    h("label", {}, "Token", field),
    h("button", {}, "Sign in"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    setToken(field.value);
    navigate();
  });
  view?.close?.();
  view = undefined;
  notify();
  content.replaceChildren(form);
  field.focus();
}

/** Returns the shard's last tick, if this process owns it. */
async function checkShard() {
  const { shards, version, token } = await get("Status", ["status"]);
  const wanted = currentRoute().parameters.shard;
  const shard =
    shards.find(({ name }) => name === wanted || name.endsWith(`.${wanted}`)) ??
    shards.find(({ role }) => role === "OWNER") ??
    shards[0];
  if (!shard) {
    return undefined;
  }
  setUsualShard(shard.name);
  patch(
    element("shards"),
    shards.length > 1 &&
      shards.map(({ name }) =>
        h(
          "a",
          { href: address("", "", { shard: name }), "aria-current": name === shard.name && "true" },
          name,
        ),
      ),
  );
  const parts = [
    `Weir ${version}`,
    `shard ${shard.name}`,
    `tick ${count(shard.tick)}`,
    `as of ${clock(Date.now())}`,
  ];
  patch(element("stamp"), [...parts, ...(token ? [`token ${token}`] : [])].join(" · "));
  if (shard.role === "OWNER") {
    return shard;
  }
  if (shard.owner?.match(/^https?:\/\//)) {
    const there =
      shard.owner +
      address(currentRoute().section, currentRoute().name, currentRoute().parameters).replace(
        "#",
        "/#",
      );
    notify(
      "This process is a standby. The owner is at ",
      h("a", { href: there }, shard.owner),
      ".",
    );
  } else {
    notify(
      shard.role === "STANDBY"
        ? "This process is a standby, and knows of no owner."
        : "Reading the journal…",
    );
  }
  return undefined;
}

async function draw() {
  const shard = await checkShard();
  if (!shard) {
    return;
  }
  if (shard.tick !== drawn.tick || Date.now() - drawn.at > idleMs) {
    const updating = view;
    drawn = { tick: shard.tick, at: Date.now() };
    await updating?.refresh();
  }
  if (shard.stalled) {
    notify("The scheduler has not run for 30 seconds. It may be waiting for Kafka.");
  } else if (shard.shadow_of) {
    notify(`This is a shadow of ${shard.shadow_of}: nothing here is acted on.`);
  } else {
    notify();
  }
}

/** One update runs at a time, so an older answer never overwrites a newer one. */
async function update() {
  clearTimeout(timer);
  if (busy) {
    again = true;
    return;
  }
  busy = true;
  const began = performance.now();
  try {
    await draw();
    content.classList.remove("outdated");
  } catch (error) {
    drawn.tick = -1;
    content.classList.add("outdated");
    if (error instanceof Refusal && error.status === 401) {
      content.classList.remove("outdated");
      askForToken();
    } else {
      notify(
        error instanceof Refusal ? error.message : `Weir does not answer. Trying again… (${error})`,
      );
    }
  }
  busy = false;
  if (again) {
    again = false;
    updateNow();
  } else if (live && view && !document.hidden) {
    timer = setTimeout(update, Math.max(pauseMs, restFactor * (performance.now() - began)));
  }
}

function updateNow() {
  drawn.tick = -1;
  if (view) {
    update();
  }
}

function navigate() {
  const { section, name, parameters } = currentRoute();
  const path = JSON.stringify([
    section,
    name,
    name && [parameters.node, parameters.run],
    parameters.shard,
  ]);
  if (view && path === shownPath) {
    content.querySelector("form")?.dispatchEvent(new Event("navigated"));
  } else {
    const found = sections.find(({ id }) => id === section);
    view?.close?.();
    view = name && found?.item ? found.item(name) : (found?.list ?? fleetView)();
    document.title = `${view.title} · Weir`;
    content.replaceChildren(view.element);
    if (shownPath) {
      content.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
    shownPath = path;
  }
  patch(
    element("views"),
    sections.map(({ id, label }) =>
      h("a", { href: address(id), "aria-current": id === section && "page" }, label),
    ),
  );
  updateNow();
}

function toggleLive() {
  live = !live;
  element("live").ariaPressed = String(live);
  element("live").textContent = live ? "Live" : "Paused";
  updateNow();
}

/** @param {KeyboardEvent} event */
function takeShortcut(event) {
  const typing =
    event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (typing && event.key === "Escape") {
    content.focus();
  }
  if (typing || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  const section = sections[Number(event.key) - 1];
  if (section) {
    location.hash = address(section.id);
  } else if (event.key === "p") {
    toggleLive();
  } else if (event.key === "/") {
    event.preventDefault();
    content.querySelector("input")?.focus();
  }
}

addEventListener("hashchange", navigate);
addEventListener("keydown", takeShortcut);
document.addEventListener("visibilitychange", () => live && updateNow());
content.addEventListener("filtered", updateNow);
element("live").addEventListener("click", toggleLive);
element("skip").addEventListener("click", () => content.focus());
navigate();
