// The capacity matrix: what each node's cards are worth to each class of request, or why nothing.
import { get } from "./api.js";
import { h, patch } from "./dom.js";
import { count, percent } from "./format.js";
import { chosen } from "./route.js";
import { filters, jobLink, nodeLink, pager } from "./widgets.js";

/** @typedef {import("weir-api").components["schemas"]} Api */

const nodesAtOnce = 50;
/** The filters that judge a link's readings, and not the room on a node. */
const channelFilters = ["congested", "delay", "loss", "stale", "link_down"];

/**
 * @param {Api["MatrixCell"]} cell
 * @param {number[]} rivals The utilities in its column.
 */
function cellOf({ utility, cards, filter, message }, rivals) {
  const common = { title: message, tabindex: 0, "data-why": message };
  if (utility === null) {
    const tone = channelFilters.includes(filter ?? "") ? "cut-off" : "full";
    return h("td", { ...common, class: tone }, filter?.replaceAll("_", " "));
  }
  const [least, most] = [Math.min(...rivals), Math.max(...rivals)];
  const rank = most > least ? (utility - least) / (most - least) : 1;
  return h(
    "td",
    { ...common, class: "fits", style: `--strength: ${Math.round(12 + 28 * rank)}%` },
    h("strong", {}, utility.toFixed(2)),
    h(
      "span",
      {},
      cards.length > 2
        ? ` on ${cards.length} cards`
        : cards.length > 0 && ` on ${cards.join(", ")}`,
    ),
  );
}

/** @param {Api["MatrixRow"]} row */
const cardStrip = ({ cards }) =>
  h(
    "span",
    {
      class: "strip",
      role: "img",
      "aria-label": cards.map((card) => `${card.name} ${percent(card.booked)} booked`).join(", "),
    },
    cards.map(({ name, booked }) => h("i", { title: name, style: `--booked: ${100 * booked}%` })),
  );

/** @param {Api["Matrix"]} page */
function grid({ classes, items }) {
  const utilities = classes.map((_, column) =>
    items.flatMap(({ cells }) => cells[column]?.utility ?? []),
  );
  const heads = classes.map((one) =>
    h(
      "th",
      { scope: "col" },
      jobLink({ job: one.example }),
      one.jobs > 1 && ` +${count(one.jobs - 1)}`,
      h("small", {}, one.asked),
      one.waiting_jobs > 0 &&
        h("span", { class: "badge warn" }, `${count(one.waiting_jobs)} waiting`),
    ),
  );
  const rows = items.map((row) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, nodeLink(row.node), cardStrip(row)),
      row.cells.map((cell, column) => cellOf(cell, utilities[column] ?? [])),
    ),
  );
  return h(
    "div",
    { class: "sheet" },
    h(
      "table",
      { class: "matrix" },
      h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "Node and its cards"), heads)),
      h("tbody", {}, rows),
    ),
  );
}

/** @returns {import("./route.js").View} */
export function matrixView() {
  const region = h("div");
  const hint =
    "A column is a class of request. A cell has the utility of its best cards on that node (higher is better), or the filter that rules the node out.";
  const readout = h("p", { class: "readout", "aria-live": "polite" }, hint);
  for (const type of ["focusin", "mouseover"]) {
    region.addEventListener(type, ({ target }) => {
      readout.textContent =
        (target instanceof Element && target.closest("td")?.dataset.why) || hint;
    });
  }
  return {
    title: "Capacity matrix",
    element: h(
      "div",
      {},
      h("h1", {}, "Capacity matrix"),
      filters(["search", "Node"], ["job", "Job"]),
      readout,
      region,
    ),
    async refresh() {
      const page = await get("Matrix", ["matrix"], {
        ...chosen("search", "job", "cluster", "cursor"),
        limit: nodesAtOnce,
      });
      const empty = page.classes.length === 0 || page.items.length === 0;
      patch(
        region,
        empty
          ? h("p", { class: "empty" }, "No live job or no node matches.")
          : [grid(page), pager(page)],
      );
    },
  };
}
