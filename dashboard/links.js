// The links, the worst first; and one link over time.
import { get } from "./api.js";
import { h, patch } from "./dom.js";
import { age, count, counted, duration, percent, rate } from "./format.js";
import { chosen } from "./route.js";
import { TimeChart } from "./time_chart.js";
import {
  anyOf,
  badge,
  facts,
  filters,
  linkLink,
  loadMeter,
  nodeLink,
  pager,
  section,
  table,
  taskTable,
  toneOf,
} from "./widgets.js";

/** @typedef {import("weir-api").components["schemas"]} Api */

/** @param {Api["Link"][]} links */
export const linkTable = (links) =>
  table(links, "No link matches.", [
    ["Link", (link) => linkLink(link.name, link.node)],
    ["Condition", (link) => badge(link.condition)],
    ["Load", loadMeter],
    ["Rate", (link) => rate(link.rate_bps), "number"],
    ["Booked", (link) => rate(link.booked_bps), "number"],
    ["Traffic", (link) => rate(link.used_bps), "number"],
    ["Forecast", (link) => rate(link.forecast_bps), "number"],
    ["Headroom", (link) => rate(link.headroom_bps), "number"],
    ["Delay", (link) => duration(link.delay_ms), "number"],
    ["Tasks", (link) => count(link.tasks), "number"],
  ]);

/** @returns {import("./route.js").View} */
export function linksView() {
  const region = h("div");
  const form = filters(
    ["search", "Link or node"],
    ["condition", "Condition", anyOf("CONGESTED", "RISING", "STALE", "DOWN", "OK")],
    [
      "sort",
      "Order",
      [
        ["", "Worst first"],
        ["name", "Name"],
      ],
    ],
  );
  return {
    title: "Links",
    element: h("div", {}, h("h1", {}, "Links"), form, region),
    async refresh() {
      const page = await get(
        "Links",
        ["links"],
        chosen("search", "condition", "cluster", "sort", "cursor"),
      );
      patch(region, linkTable(page.items), pager(page));
    },
  };
}

/** @param {Api["Link"]} link */
function diagnosis(link) {
  const traffic = `It carries ${rate(link.used_bps)} of ${rate(link.rate_bps)}, and ${rate(link.other_bps)} of that is not Weir's.`;
  const suffering =
    link.troubled_tasks > 0 ? ` It puts ${counted(link.troubled_tasks, "task")} in trouble.` : "";
  return {
    OK: "",
    RISING: `${traffic} That is forecast to reach ${rate(link.forecast_bps)}.`,
    CONGESTED: (link.used_bps === null ? "" : traffic) + suffering,
    STALE: `It has not reported for ${age(link.sampled)}, and takes no new bandwidth.`,
    DOWN: "It is reported unhealthy.",
  }[link.condition];
}

/**
 * @param {string} name
 * @returns {import("./route.js").View}
 */
export function linkView(name) {
  const [top, bottom] = [h("div"), h("div")];
  const charts = [
    new TimeChart(
      "Capacity, bookings, traffic and forecast over time",
      [
        { key: "used_bps", label: "Traffic", ink: "busy" },
        { key: "forecast_bps", label: "Forecast", ink: "warn", dash: [5, 4] },
        { key: "booked_bps", label: "Booked", ink: "good" },
        { key: "capacity_bps", label: "Capacity", ink: "dim" },
      ],
      rate,
    ),
    new TimeChart("Delay over time", [{ key: "delay_ms", label: "Delay", ink: "bad" }], duration),
  ];
  const form = filters([
    "minutes",
    "Show the last",
    [
      ["", "15 minutes"],
      ["2", "2 minutes"],
      ["60", "hour"],
    ],
  ]);
  const panel = h(
    "section",
    { class: "panel", hidden: true },
    form,
    charts.map(({ element }) => element),
  );
  return {
    title: name,
    element: h("div", {}, top, panel, bottom),
    close: () => charts.forEach((chart) => chart.close()),
    async refresh() {
      const link = await get("LinkDetails", ["links", name], chosen("node"));
      patch(
        top,
        h(
          "h1",
          {},
          link.node && h("span", { class: "dim" }, `${link.node} `),
          link.name,
          " ",
          badge(link.condition),
        ),
        diagnosis(link) && h("p", { class: `reason ${toneOf(link.condition)}` }, diagnosis(link)),
        facts([
          ["Of", link.node === null ? `cluster ${link.cluster}, shared` : nodeLink(link.node)],
          ["Capacity", `${rate(link.capacity_bps)} of ${rate(link.rate_bps)}`],
          ["Booked", rate(link.booked_bps)],
          ["Traffic", rate(link.used_bps)],
          ["Forecast", rate(link.forecast_bps)],
          ["Headroom", rate(link.headroom_bps)],
          ["Delay", duration(link.delay_ms)],
          ["Loss", percent(link.loss)],
        ]),
      );
      panel.hidden = false;
      for (const chart of panel.isConnected ? charts : []) {
        chart.show(link.history, 60_000 * (Number(chosen("minutes").minutes) || 15));
      }
      patch(bottom, section("Tasks on it", taskTable(link.places)));
    },
  };
}
