// The nodes, and one node with its cards, links and tasks.
import { get } from "./api.js";
import { h, patch } from "./dom.js";
import { amount, count, percent, rate } from "./format.js";
import { linkTable } from "./links.js";
import { chosen } from "./route.js";
import {
  anyOf,
  badge,
  facts,
  filters,
  jobLink,
  linkLink,
  loadMeter,
  meter,
  nodeLink,
  pager,
  section,
  table,
  taskTable,
} from "./widgets.js";

/** @typedef {import("weir-api").components["schemas"]} Api */

/**
 * @param {Api["Node"]} node
 * @param {string} resource
 */
function booked(node, resource) {
  const [part, whole] = [node.booked[resource] ?? 0, node.resources[resource]];
  return whole ? meter(part / whole, `${amount(resource, part)}/${amount(resource, whole)}`) : "–";
}

/** @returns {import("./route.js").View} */
export function nodesView() {
  const region = h("div");
  const form = filters(
    ["search", "Name"],
    ["state", "State", anyOf("READY", "DRAINED", "UNHEALTHY", "SUSPECT", "RETURNING", "LOST")],
    ["label", "Label (key=value)"],
    [
      "sort",
      "Order",
      [
        ["", "Name"],
        ["link", "Worst link"],
        ["booked", "Most booked"],
      ],
    ],
  );
  return {
    title: "Nodes",
    element: h("div", {}, h("h1", {}, "Nodes"), form, region),
    async refresh() {
      const page = await get(
        "Nodes",
        ["nodes"],
        chosen("search", "state", "label", "cluster", "sort", "cursor"),
      );
      patch(
        region,
        table(page.items, "No node matches.", [
          ["Node", (node) => nodeLink(node.name)],
          ["State", (node) => badge(node.state)],
          ["Cluster", (node) => node.cluster],
          ["Tasks", (node) => count(node.tasks), "number"],
          ["GPUs", (node) => booked(node, "gpu")],
          ["CPU", (node) => booked(node, "cpu")],
          [
            "Worst link",
            ({ name, worst_link: link }) => link && linkLink(link.name, link.shared ? null : name),
          ],
          ["Its load", ({ worst_link: link }) => link && loadMeter(link)],
        ]),
        pager(page),
      );
    },
  };
}

/** @param {Api["Card"][]} cards */
const cardTable = (cards) =>
  table(cards, "It has no cards.", [
    ["Card", (card) => card.name],
    ["State", (card) => badge(card.state)],
    ["Model", (card) => card.model || card.kind],
    [
      "Booked",
      (card) =>
        card.kind === "nic" ? `${card.booked_queues}/${card.queues} queues` : meter(card.booked),
    ],
    ["Busy", (card) => percent(card.utilization), "number"],
    ["Headroom", (card) => rate(card.headroom_bps), "number"],
    [
      "Jobs",
      (card) =>
        h(
          "span",
          { class: "list" },
          card.jobs.map((job) => jobLink({ job })),
        ),
    ],
  ]);

/**
 * @param {string} name
 * @returns {import("./route.js").View}
 */
export function nodeView(name) {
  const region = h("div");
  return {
    title: name,
    element: region,
    async refresh() {
      const node = await get("NodeDetails", ["nodes", name]);
      /** @type {[string, import("./dom.js").Child][]} */
      const resources = Object.keys(node.resources).map((one) => [one, booked(node, one)]);
      const labels = Object.entries(node.labels).map(([key, value]) => `${key}=${value}`);
      const stalls = Object.entries(node.pressure)
        .filter(([, part]) => part !== null)
        .map(([resource, part]) => `${resource} ${percent(part)}`);
      patch(
        region,
        h("h1", {}, node.name, " ", badge(node.state)),
        facts([
          ["Cluster", node.cluster],
          ["Labels", labels.join(", ") || "none"],
          ...resources,
          ["Stalled for", stalls.join(", ") || "not reported"],
        ]),
        section("Links", linkTable(node.links)),
        section("Cards", cardTable(node.cards)),
        section("Tasks", taskTable(node.places)),
      );
    },
  };
}
