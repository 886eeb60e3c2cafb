// The pieces that several views are made of.
import { h } from "./dom.js";
import { count, percent, rate } from "./format.js";
import { address, addressWith, currentRoute } from "./route.js";

/** @typedef {import("weir-api").components["schemas"]} Api */
/** @typedef {import("./dom.js").Child} Child */

const tones = {
  good: ["RUNNING", "READY", "OK", "DONE", "SUCCEEDED", "OPEN"],
  warn: [
    "WAITING",
    "RISING",
    "STALE",
    "SUSPECT",
    "RETURNING",
    "INTERRUPTED",
    "RELEASING",
    "STRAINED",
  ],
  bad: ["FAILED", "DROPPED", "CONGESTED", "DOWN", "UNHEALTHY", "LOST", "ABORTED"],
  busy: ["MOVING", "STARTING", "ARRIVING", "LEAVING", "REQUESTED", "DRAINING"],
};

/** @param {string} state */
export function toneOf(state) {
  return Object.entries(tones).find(([, states]) => states.includes(state))?.[0] ?? "plain";
}

/** @param {string} state */
export const badge = (state) => h("span", { class: `badge ${toneOf(state)}` }, state);

/**
 * @param {number} fraction
 * @param {string} [text]
 * @param {string} [tone]
 */
export function meter(fraction, text = percent(fraction), tone = "busy") {
  const width = `width: ${Math.min(100, 100 * fraction).toFixed(1)}%`;
  return h(
    "span",
    { class: "meter" },
    h("span", { class: "track" }, h("span", { class: `fill ${tone}`, style: width })),
    text,
  );
}

/** @param {{load: number, condition: string}} link */
export const loadMeter = ({ load, condition }) =>
  meter(load, percent(load), condition === "OK" ? "busy" : toneOf(condition));

/** @param {{job: string, run?: string}} job */
export const jobLink = ({ job, run }) =>
  h(
    "a",
    { href: address("jobs", job, { run }) },
    job,
    run && h("span", { class: "dim" }, `/${run}`),
  );

/** @param {string} node */
export const nodeLink = (node) => h("a", { href: address("nodes", node) }, node);

/** @param {string} pool */
export const poolLink = (pool) =>
  h("a", { href: address("jobs", "", { pool, sort: "gpu" }) }, pool);

/**
 * @param {string} name
 * @param {string | null} node Null for a shared link.
 */
export const linkLink = (name, node) =>
  h(
    "a",
    { href: address("links", name, { node }) },
    node && h("span", { class: "dim" }, `${node} `),
    name,
  );

/**
 * @param {Api["LinkName"][]} links
 * @param {string} node
 */
export const pathLinks = (links, node) =>
  h(
    "span",
    { class: "list" },
    links.map(({ name, shared }) => linkLink(name, shared ? null : node)),
  );

/** @param {Api["Place"]} place */
export function placeOf({ node, cards }) {
  const names = cards.map(({ name, share }) =>
    share > 0 && share < 1 ? `${share} of ${name}` : name,
  );
  return h("span", {}, nodeLink(node), h("span", { class: "dim" }, ` ${names.join(", ")}`));
}

/**
 * A column's title, its cell, and its class: "number", or "prose" for a sentence.
 * @template Item
 * @typedef {[string, (item: Item) => Child, string?]} Column
 */

/**
 * @template Item
 * @param {Item[]} items
 * @param {string} nothing What to say in place of an empty table.
 * @param {Column<Item>[]} columns
 */
export function table(items, nothing, columns) {
  if (items.length === 0) {
    return h("p", { class: "empty" }, nothing);
  }
  const head = columns.map(([title, , kind]) => h("th", { scope: "col", class: kind }, title));
  const rows = items.map((item) =>
    h(
      "tr",
      {},
      columns.map(([title, cell, kind]) =>
        h("td", { class: kind, "data-title": title }, cell(item)),
      ),
    ),
  );
  return h(
    "div",
    { class: "sheet" },
    h("table", { class: "rows" }, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows)),
  );
}

/** @param {Api["Task"][]} tasks */
export const taskTable = (tasks) =>
  table(tasks, "No task is booked.", [
    ["Job", jobLink],
    ["Task", (task) => task.task, "number"],
    ["Phase", (task) => [badge(task.phase), task.stuck && [" ", badge("CONGESTED")]]],
    ["Place", (task) => placeOf(task.place)],
    ["Bandwidth", (task) => rate(task.bandwidth_bps || null), "number"],
    ["Links", (task) => pathLinks(task.place.links, task.place.node)],
  ]);

/** @param {Api["Page"] & {items: unknown[]}} page */
export function pager({ items, total, next }) {
  const later = "cursor" in currentRoute().parameters;
  return h(
    "p",
    { class: "pager" },
    total > 0 && `${count(items.length)} of ${count(total)}`,
    later && h("a", { href: addressWith({ cursor: null }) }, "First page"),
    next && h("a", { href: addressWith({ cursor: next }) }, "Next page"),
  );
}

/** @param {[string, Child][]} pairs */
export const facts = (pairs) =>
  h(
    "dl",
    { class: "facts" },
    pairs.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const section = (title, ...children) => h("section", {}, h("h2", {}, title), ...children);

/**
 * A parameter, its label, and for a list its values with their words. The first is the default.
 * @typedef {[string, string, [string, string][]?]} Filter
 */

/**
 * @param {string[]} values
 * @returns {[string, string][]}
 */
export const anyOf = (...values) => ["", ...values].map((value) => [value, value || "any"]);

/**
 * Controls that change the address's parameters as they are used.
 * @param {Filter[]} all
 */
export function filters(...all) {
  const controls = all.map(([name, , choices]) =>
    choices
      ? h(
          "select",
          { name },
          choices.map(([value, words]) => h("option", { value }, words)),
        )
      : h("input", { name, type: "search", autocomplete: "off", spellcheck: "false" }),
  );
  const form = h(
    "form",
    { class: "filters", role: "search" },
    controls.map((control, index) => h("label", {}, all[index]?.[1], control)),
  );
  const showAddress = () => {
    for (const control of controls) {
      control.value = currentRoute().parameters[control.name] ?? "";
    }
  };
  showAddress();
  form.addEventListener("navigated", showAddress);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    const values = Object.fromEntries(controls.map(({ name, value }) => [name, value || null]));
    history.replaceState(null, "", addressWith({ ...values, cursor: null }));
    form.dispatchEvent(new Event("filtered", { bubbles: true }));
  });
  return form;
}
