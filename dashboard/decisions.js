// The latest decisions, and the explanation of one.
import { get, request } from "./api.js";
import { h, patch } from "./dom.js";
import { clock } from "./format.js";
import { address, chosen } from "./route.js";
import { anyOf, badge, filters, jobLink, nodeLink, pager, table } from "./widgets.js";

/** @typedef {import("weir-api").components["schemas"]} Api */

const kinds = /** @type {const} */ ([
  "place",
  "release",
  "migrate",
  "status",
  "reject",
  "notice",
  "throttle",
  "provision",
]);

/** @param {Api["Decision"]} decision */
function opened(decision) {
  const kind = kinds.find((one) => decision[one]);
  /** @type {Api["Payload"]} */
  const payload = (kind && decision[kind]) ?? { message: decision.pong };
  return { id: decision.id, time: decision.time, name: kind ?? "pong", payload };
}

/** @param {ReturnType<typeof opened>} decision */
function deed({ name, payload }) {
  const detail =
    payload.reason ??
    payload.step ??
    payload.cause ??
    payload.kind ??
    payload.field ??
    payload.action;
  return [
    payload.state ? badge(payload.state) : name,
    payload.task !== undefined && ` task ${payload.task}`,
    payload.node && [" on ", nodeLink(payload.node)],
    detail && [" ", h("code", {}, detail)],
    payload.percent && ` to ${payload.percent}%`,
  ];
}

/** @param {Api["Decision"][]} decisions */
export const decisionTable = (decisions) =>
  table(decisions.map(opened), "No recent decision matches.", [
    // The journal holds no rejects, so there is nothing to reopen.
    [
      "Id",
      ({ id, name }) => (name === "reject" ? id : h("a", { href: address("decisions", id) }, id)),
    ],
    ["Time", ({ time }) => clock(time)],
    ["Job", ({ payload: { job, run = "" } }) => job && jobLink({ job, run })],
    ["Decision", deed],
    ["Message", ({ payload }) => payload.message, "prose"],
  ]);

/** @returns {import("./route.js").View} */
export function decisionsView() {
  const region = h("div");
  const form = filters(["job", "Job"], ["node", "Node"], ["kind", "Kind", anyOf(...kinds)]);
  return {
    title: "Decisions",
    element: h("div", {}, h("h1", {}, "Decisions"), form, region),
    async refresh() {
      const page = await get(
        "Decisions",
        ["decisions"],
        chosen("job", "node", "kind", "pool", "cursor"),
      );
      patch(region, decisionTable(page.items), pager(page));
    },
  };
}

/**
 * @param {string} id
 * @returns {import("./route.js").View}
 */
export function decisionView(id) {
  const text = h("pre", { class: "panel", tabindex: 0 }, "Reopening the journal…");
  let asked = false;
  return {
    title: `Decision ${id}`,
    element: h("div", {}, h("h1", {}, `Decision ${id}`), text),
    // The past does not change, and reopening it is costly.
    async refresh() {
      if (!asked) {
        asked = true;
        text.textContent = await request(["decisions", id, "explanation"], { format: "text" }).then(
          (response) => response.text(),
          (error) => error.message,
        );
      }
    },
  };
}
