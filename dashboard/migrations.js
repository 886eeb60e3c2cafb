// The migrations, and the timeline of one.
import { get } from "./api.js";
import { h, patch } from "./dom.js";
import { age, clock, duration } from "./format.js";
import { address, chosen } from "./route.js";
import {
  anyOf,
  badge,
  facts,
  filters,
  jobLink,
  nodeLink,
  pager,
  pathLinks,
  placeOf,
  section,
  table,
  toneOf,
} from "./widgets.js";

/** @typedef {import("weir-api").components["schemas"]} Api */

const duties = {
  PRECOPY: "prepares the place and pulls the state",
  SYNC: "pulls what has changed since",
  DUAL_WRITE: "has both queues fed",
  CUTOVER: "switches to the new queue",
  RELEASE: "lets the old queue drain, and stops",
  ABORT: "tears its side down",
};

/**
 * Each step with its start and its length, in milliseconds.
 * @param {Api["Migration"]} migration
 */
function timed({ steps }) {
  const spans = steps.map((step) => {
    const end = step.ended ? Date.parse(step.ended) : Date.now();
    const start = step.sent ? Date.parse(step.sent) : end;
    return { ...step, start, length: Math.max(0, end - start) };
  });
  return {
    spans,
    origin: spans[0]?.start ?? 0,
    total: spans.reduce((sum, { length }) => sum + length, 0),
  };
}

/** @param {Api["MigrationStep"]} step */
const inkOf = ({ step, ended }) => (step === "ABORT" ? "bad" : ended ? "good" : "busy");

/** @param {Api["Migration"]} migration */
function progress(migration) {
  const last = migration.steps.at(-1)?.step;
  const pips = [
    "PRECOPY",
    "SYNC",
    "DUAL_WRITE",
    "CUTOVER",
    last === "ABORT" ? last : "RELEASE",
  ].map((name) => {
    const step = migration.steps.find((one) => one.step === name);
    return h("i", { class: step && `fill ${inkOf(step)}`, title: name });
  });
  return [h("span", { class: "pips" }, pips), last];
}

/** @param {Api["Migration"][]} migrations */
export const migrationTable = (migrations) =>
  table(migrations, "No task has migrated lately.", [
    ["Migration", ({ id }) => h("a", { href: address("migrations", id) }, id)],
    ["State", ({ state }) => badge(state)],
    ["Job", jobLink],
    ["Move", ({ from, to }) => [nodeLink(from.node), " → ", nodeLink(to.node)]],
    ["Step", progress],
    ["Age", ({ steps }) => age(steps[0]?.sent), "number"],
    ["Why", ({ steps }) => steps[0]?.message, "prose"],
  ]);

/** @returns {import("./route.js").View} */
export function migrationsView() {
  const region = h("div");
  const form = filters(
    ["job", "Job"],
    ["node", "Node"],
    ["state", "State", anyOf("MOVING", "DONE", "ABORTED", "INTERRUPTED")],
  );
  return {
    title: "Migrations",
    element: h("div", {}, h("h1", {}, "Migrations"), form, region),
    async refresh() {
      const page = await get(
        "Migrations",
        ["migrations"],
        chosen("job", "node", "state", "cursor"),
      );
      const paused = h(
        "p",
        { class: "reason warn" },
        "Migration is paused. ",
        h("code", {}, "weir migration resume"),
        " lets it go on.",
      );
      patch(region, page.paused && paused, migrationTable(page.items), pager(page));
    },
  };
}

/** @param {Api["Migration"]} migration */
function timeline(migration) {
  const { spans, origin, total } = timed(migration);
  const part = (/** @type {number} */ ms) => `${((100 * ms) / Math.max(total, 1)).toFixed(1)}%`;
  return table(spans, "", [
    ["Step", ({ step }) => h("strong", {}, step)],
    ["Duty", ({ step, node }) => [nodeLink(node), ` ${duties[step]}`]],
    [
      "Sent",
      ({ sent, sends }) => (sent ? clock(sent) : "earlier") + (sends > 1 ? `, ${sends} times` : ""),
      "number",
    ],
    ["Took", ({ sent, length }) => duration(sent ? length : null), "number"],
    [
      "Timeline",
      (span) =>
        h(
          "span",
          { class: "track stack", "aria-hidden": "true" },
          h("span", { style: `width: ${part(span.start - origin)}` }),
          h("span", { class: `fill span ${inkOf(span)}`, style: `width: ${part(span.length)}` }),
        ),
      "prose",
    ],
  ]);
}

/**
 * @param {string} id
 * @returns {import("./route.js").View}
 */
export function migrationView(id) {
  const region = h("div");
  return {
    title: `Migration ${id}`,
    element: region,
    async refresh() {
      const migration = await get("MigrationDetails", ["migrations", id]);
      const { from, to, steps, state } = migration;
      patch(
        region,
        h("h1", {}, `Migration ${id} `, badge(state)),
        steps
          .filter(({ message }) => message)
          .map(({ step, message }) =>
            h("p", { class: `reason ${toneOf(step === "ABORT" ? "ABORTED" : "MOVING")}` }, message),
          ),
        facts([
          ["Job", [jobLink(migration), `, task ${migration.task}`]],
          ["From", [placeOf(from), pathLinks(from.links, from.node)]],
          ["To", [placeOf(to), pathLinks(to.links, to.node)]],
          [state === "MOVING" ? "So far" : "Took", duration(timed(migration).total)],
        ]),
        section("Steps", timeline(migration)),
        h("p", {}, h("a", { href: address("decisions", id) }, "Why there? Reopen the choice")),
      );
    },
  };
}
