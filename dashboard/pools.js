// The pool tree: who is using what, and on what terms.
import { get } from "./api.js";
import { h, patch } from "./dom.js";
import { amount, count } from "./format.js";
import { address, chosen } from "./route.js";
import { filters, pager, table } from "./widgets.js";

/** @typedef {import("weir-api").components["schemas"]} Api */

const usualResources = ["gpu", "cpu", "memory", "bandwidth", "gpu_memory", "fpga", "npu", "queues"];

/** @param {Api["Pool"]} pool */
function branch({ path }) {
  const parts = path.split("/").filter(Boolean);
  return h(
    "a",
    {
      href: address("jobs", "", { pool: path, sort: "gpu" }),
      class: "branch",
      style: `--depth: ${parts.length}`,
    },
    parts.length > 0 ? path : "All pools",
  );
}

/**
 * Its own use, what it borrows and what it waits for, with a mark at its reservation.
 * @param {Api["PoolFigures"] | undefined} figures
 * @param {number} scale
 */
function useBar(figures, scale) {
  const { used = 0, waiting = 0, reservation = null } = figures ?? {};
  const own = Math.min(used, reservation ?? used);
  const part = (/** @type {number} */ value) => `${((100 * value) / scale).toFixed(2)}%`;
  return h(
    "span",
    { class: "track stack", "aria-hidden": "true" },
    h("span", { class: "fill busy", style: `width: ${part(own)}` }),
    h("span", { class: "fill warn", style: `width: ${part(used - own)}` }),
    h("span", { class: "fill wanted", style: `width: ${part(Math.min(waiting, scale - used))}` }),
    reservation ? h("span", { class: "mark", style: `left: ${part(reservation)}` }) : null,
  );
}

/** @returns {import("./route.js").View} */
export function poolsView() {
  const region = h("div");
  const form = filters([
    "resource",
    "Resource",
    usualResources.map((name, index) => [index > 0 ? name : "", name]),
  ]);
  const legend = h(
    "p",
    { class: "legend" },
    h("span", {}, h("i", { class: "fill busy" }), "its own"),
    h("span", {}, h("i", { class: "fill warn" }), "borrowed"),
    h("span", {}, h("i", { class: "fill wanted" }), "waiting"),
    h("span", {}, h("i", { class: "fill mark" }), "reservation"),
  );
  return {
    title: "Pools",
    element: h("div", {}, h("h1", {}, "Pools"), h("div", { class: "bar" }, form, legend), region),
    async refresh() {
      const page = await get("Pools", ["pools"], chosen("pool", "cursor"));
      const select = form.querySelector("select");
      const offered = [...(select?.options ?? [])].map(({ text }) => text);
      const named = Object.keys(page.items[0]?.resources ?? {}).filter(
        (name) => !offered.includes(name),
      );
      select?.append(
        ...named.map((name) =>
          h("option", { selected: name === chosen("resource").resource }, name),
        ),
      );

      const resource = chosen("resource").resource ?? "gpu";
      const all = page.items.flatMap((pool) => pool.resources[resource] ?? []);
      const scale = Math.max(
        1e-3,
        ...all.map((one) => Math.max(one.used, one.reservation ?? 0)),
        all[0]?.limit ?? 0,
      );
      /** @type {(title: string, key: keyof Api["PoolFigures"]) => import("./widgets.js").Column<Api["Pool"]>} */
      const figure = (title, key) => [
        title,
        (pool) => amount(resource, pool.resources[resource]?.[key]),
        "number",
      ];
      patch(
        region,
        table(page.items, "There is no pool to show.", [
          ["Pool", branch],
          ["Use", (pool) => useBar(pool.resources[resource], scale), "prose"],
          figure("Used", "used"),
          figure("Wanted", "waiting"),
          figure("Reserved", "reservation"),
          figure("Entitled", "entitlement"),
          figure("Limit", "limit"),
          ["Jobs running", (pool) => count(pool.running_jobs), "number"],
          ["Jobs waiting", (pool) => count(pool.waiting_jobs), "number"],
        ]),
        pager(page),
      );
    },
  };
}
