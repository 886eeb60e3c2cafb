// What is lent and what is rented, and the forecasts beside what came.
import { get } from "./api.js";
import { h, patch } from "./dom.js";
import { amount, clock, count } from "./format.js";
import { address, chosen } from "./route.js";
import { TimeChart } from "./time_chart.js";
import { anyOf, badge, filters, nodeLink, pager, section, table } from "./widgets.js";

/** @typedef {import("weir-api").components["schemas"]} Api */

const chartSpanMs = 135 * 60_000;

/** @type {(title: string, resource: string) => import("./widgets.js").Column<Api["Loan"]>} */
const borrowed = (title, resource) => [
  title,
  (loan) =>
    resource in loan.capacity
      ? `${amount(resource, loan.borrowed[resource] ?? 0)} of ${amount(resource, loan.size[resource] ?? 0)}`
      : amount(resource, null),
  "number",
];

/** @param {Api["Loan"][]} loans */
const loanTable = (loans) =>
  table(loans, "No node is under a lease.", [
    ["Node", ({ node }) => nodeLink(node)],
    ["Lease", ({ lease }) => lease],
    ["State", ({ state }) => badge(state)],
    borrowed("GPUs borrowed", "gpu"),
    borrowed("CPU", "cpu"),
    borrowed("Memory", "memory"),
    ["Closes", ({ until }) => until && new Date(until).toLocaleString("en-GB")],
    ["Owner", ({ node }) => h("a", { href: address("lending", node) }, "forecast")],
  ]);

/** @param {Api["Rental"][]} rentals */
const rentalTable = (rentals) =>
  table(rentals, "No node has been rented.", [
    ["Request", ({ request }) => request],
    ["State", ({ state }) => badge(state)],
    ["Node", ({ node, state }) => (node && state !== "ENDED" ? nodeLink(node) : node)],
    ["Tasks", ({ tasks }) => count(tasks), "number"],
    ["Since", ({ since }) => clock(since)],
    ["Paid until", ({ until }) => clock(until)],
    ["Cost", ({ cost }) => count(cost), "number"],
  ]);

/** @param {Api["Forecast"][]} loads */
const loadTable = (loads) =>
  table(loads, "No service reports its load.", [
    [
      "Service",
      ({ job = "", run }) =>
        h("a", { href: address("lending", job, { of: "job" }) }, job, run && `/${run}`),
    ],
    ["Load", ({ latest }) => count(latest), "number"],
    ["In 15 minutes", ({ forecast }) => count(forecast), "number"],
    ["At most", ({ upper }) => count(upper), "number"],
  ]);

/** @returns {import("./route.js").View} */
export function lendingView() {
  const region = h("div");
  const form = filters(
    ["search", "Name"],
    ["state", "State", anyOf("OPEN", "CLOSED", "STALE", "STRAINED", "UNSELECTED")],
  );
  return {
    title: "Lending",
    element: h("div", {}, h("h1", {}, "Lending"), h("div", { class: "bar" }, form), region),
    async refresh() {
      const [loans, rentals, forecasts] = await Promise.all([
        get("Loans", ["loans"], chosen("search", "state", "cursor")),
        get("Rentals", ["rentals"], chosen("search")),
        get("Forecasts", ["forecasts"], chosen("search")),
      ]);
      patch(
        region,
        loanTable(loans.items),
        pager(loans),
        section("Rented nodes", rentalTable(rentals.items)),
        section("Services", loadTable(forecasts.items.filter(({ job }) => job))),
      );
    },
  };
}

/**
 * @param {string} title
 * @param {string} resource
 */
const forecastChart = (title, resource) =>
  new TimeChart(
    title,
    [
      { key: "outcome", label: "Outcome", ink: "busy" },
      { key: "forecast", label: "Forecast, 15 minutes before", ink: "good" },
      { key: "upper", label: "95% bound", ink: "warn", dash: [4, 4] },
    ],
    (value) => amount(resource, value),
  );

/**
 * @param {string} name Of a node or, with the parameter `of=job`, of a service.
 * @returns {import("./route.js").View}
 */
export function forecastView(name) {
  const subject = chosen("of").of === "job" ? { job: name } : { node: name };
  const note = h("p", { class: "dim" });
  const element = h("div", {}, h("h1", {}, `Forecasts for ${name}`), note);
  /** @type {Map<string, ReturnType<typeof forecastChart>>} */
  const charts = new Map();
  return {
    title: `Forecasts for ${name}`,
    element,
    async refresh() {
      const { items } = await get("Forecasts", ["forecasts"], subject);
      for (const { resource, run, history = [] } of items.filter((one) => one.history?.length)) {
        const title = subject.node ? `The owner's use of ${resource}` : `Load ${run ?? ""}`;
        const chart = charts.get(title) ?? forecastChart(title, resource);
        if (!charts.has(title)) {
          charts.set(title, chart);
          element.append(section(title, chart.element));
        }
        chart.show(history, chartSpanMs);
      }
      note.textContent =
        charts.size > 0
          ? "The highest reading of each minute."
          : "There is no whole minute of readings yet.";
    },
    close: () => charts.forEach((chart) => chart.close()),
  };
}
