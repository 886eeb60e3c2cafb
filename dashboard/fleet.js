// The first page: the fleet at a glance, and the way to each of the three daily questions.
import { get } from "./api.js";
import { h, patch } from "./dom.js";
import { count, counted, percent } from "./format.js";
import { HeatMap } from "./heat_map.js";
import { address, chosen } from "./route.js";
import { badge, filters, jobLink, linkLink, loadMeter, section, table } from "./widgets.js";

/** @typedef {import("weir-api").components["schemas"]} Api */

const shownAtOnce = 5;

/**
 * @param {string} href
 * @param {string} title
 * @param {string} figure
 * @param {string} remark
 * @param {string | false} [tone]
 */
const tile = (href, title, figure, remark, tone) =>
  h(
    "a",
    { class: `tile ${tone || ""}`, href },
    h("span", {}, title),
    h("strong", {}, figure),
    h("span", { class: "dim" }, remark),
  );

/** @param {Api["Counts"]} counts */
const total = (counts) => Object.values(counts).reduce((sum, one) => sum + one, 0);

/** @param {Api["Overview"]} all */
function tiles(all) {
  const troubled = total(all.links) - (all.links.OK ?? 0);
  const unready = total(all.nodes) - (all.nodes.READY ?? 0);
  const booked = all.accelerators > 0 ? all.booked_accelerators / all.accelerators : null;
  return [
    tile(
      address("jobs", "", { state: "WAITING" }),
      "Waiting jobs",
      count(all.waiting_jobs),
      `${count(all.running_jobs)} running`,
      all.waiting_jobs > 0 && "warn",
    ),
    tile(
      address("links"),
      "Links in trouble",
      count(troubled),
      `of ${count(total(all.links))}`,
      troubled > 0 && "bad",
    ),
    tile(
      address("pools"),
      "Cards booked",
      percent(booked),
      `${count(all.booked_accelerators)} of ${count(all.accelerators)}`,
    ),
    tile(address("nodes"), "Nodes", count(total(all.nodes)), `${count(unready)} not ready`),
    tile(
      address("migrations"),
      "Migrations",
      count(all.migrations),
      all.migration_paused ? "paused" : "under way",
    ),
  ];
}

const legend = () =>
  h(
    "p",
    { class: "legend" },
    h("span", {}, "0%", h("i", { class: "ramp" }), "100%"),
    h("span", {}, h("i", { class: "fill warn" }), "rising, stale or suspect"),
    h("span", {}, h("i", { class: "fill bad" }), "congested or down"),
    h("span", {}, h("i", { class: "fill plain" }), "drained"),
  );

/** @returns {import("./route.js").View} */
export function fleetView() {
  const map = new HeatMap();
  const [top, bottom] = [h("div", { class: "tiles" }), h("div", { class: "pair" })];
  /** @type {[import("./heat_map.js").Measure, string][]} */
  const others = [
    ["booked", "Cards booked"],
    ["busy", "Cards busy"],
    ["cpu", "CPU booked"],
    ["memory", "Memory booked"],
  ];
  const choice = filters(["by", "Colour by", [["", "Load of the worst link"], ...others]]);
  return {
    title: "Fleet",
    element: h(
      "div",
      {},
      h("h1", { class: "unseen" }, "Fleet"),
      top,
      h("section", { class: "panel" }, h("div", { class: "bar" }, choice, legend()), map.element),
      bottom,
    ),
    close: () => map.close(),
    async refresh() {
      const [overview, heat, links, queue] = await Promise.all([
        get("Overview", ["overview"]),
        get("HeatMap", ["heatmap"]),
        get("Links", ["links"], { limit: shownAtOnce }),
        get("Jobs", ["jobs"], { state: "WAITING", limit: shownAtOnce }),
      ]);
      patch(top, tiles(overview));
      map.show(heat, others.find(([measure]) => measure === chosen("by").by)?.[0] ?? "link");
      patch(
        bottom,
        section(
          "Worst links",
          table(links.items, "No link is registered.", [
            ["Link", (link) => linkLink(link.name, link.node)],
            ["Condition", (link) => badge(link.condition)],
            ["Load", loadMeter],
          ]),
        ),
        section(
          queue.total > shownAtOnce
            ? `The first of ${counted(queue.total, "waiting job")}`
            : "Waiting jobs",
          table(queue.items, "No job waits.", [
            ["Job", jobLink],
            ["Why", (job) => job.message, "prose"],
          ]),
        ),
      );
    },
  };
}
