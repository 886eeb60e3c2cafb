// The queue, and one job with the reason why it is where it is.
import { get } from "./api.js";
import { decisionTable } from "./decisions.js";
import { h, patch } from "./dom.js";
import { age, count, counted } from "./format.js";
import { migrationTable } from "./migrations.js";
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
  poolLink,
  section,
  table,
  taskTable,
  toneOf,
} from "./widgets.js";

/** @typedef {import("weir-api").components["schemas"]} Api */

/** @param {Api["JobStatus"]} job */
const why = ({ reason, message }) => [reason && h("code", {}, reason), " ", message];

/** @returns {import("./route.js").View} */
export function jobsView() {
  const region = h("div");
  const form = filters(
    ["search", "Name"],
    ["state", "State", anyOf("WAITING", "RUNNING", "SUCCEEDED", "FAILED", "CANCELLED", "DROPPED")],
    ["pool", "Pool"],
    [
      "sort",
      "Order",
      [
        ["", "Waiting first"],
        ["gpu", "Most GPUs"],
        ["recent", "Newest"],
        ["name", "Name"],
      ],
    ],
  );
  return {
    title: "Queue",
    element: h("div", {}, h("h1", {}, "Queue"), form, region),
    async refresh() {
      const parameters = chosen("search", "state", "reason", "pool", "sort", "cursor");
      // A path that is still being typed may end in a slash.
      parameters.pool = parameters.pool?.replace(/^\/*/, "/").replace(/\/+$/, "");
      const page = await get("Jobs", ["jobs"], parameters);
      patch(
        region,
        table(page.items, "No job matches.", [
          ["Job", jobLink],
          ["State", (job) => badge(job.state)],
          ["Pool", (job) => poolLink(job.pool ?? "/")],
          ["Tasks", (job) => `${count(job.running)}/${count(job.tasks)}`, "number"],
          ["GPUs", (job) => count(job.booked?.gpu), "number"],
          ["Priority", (job) => job.priority, "number"],
          ["For", (job) => age(job.since), "number"],
          ["Why", why, "prose"],
        ]),
        pager(page),
      );
    },
  };
}

/** @param {Api["Choice"]} choice */
function verdicts(choice) {
  const remarks = [
    `${count(choice.fitting)} of ${counted(choice.nodes, "node")} could take ${choice.kind === "move" ? "the task that has to move" : "its next task"}.`,
    choice.barred > 0 && `${count(choice.barred)} more have room, but a constraint closes them.`,
    choice.together > 1 &&
      choice.fitting === 0 &&
      `${choice.together} tasks must start together, and ${choice.gang_fitted} fit.`,
  ];
  return section(
    "What the nodes say now",
    h("p", {}, remarks.filter(Boolean).join(" ")),
    table(choice.refused, "No node refuses it.", [
      ["Filter", (group) => h("code", {}, group.filter)],
      ["Nodes", (group) => count(group.nodes), "number"],
      ["Nearest", (group) => nodeLink(group.nearest)],
      ["Why", (group) => group.need + (group.found ? `; it ${group.found}` : ""), "prose"],
      ["Links", (group) => pathLinks(group.readings.links, group.nearest)],
    ]),
  );
}

/** @param {Api["JobDetails"]} job */
const jobFacts = (job) =>
  facts([
    ["Pool", poolLink(job.pool ?? "/")],
    ["Each task asks for", job.asked],
    ["Tasks running", `${count(job.running)} of ${count(job.tasks)}`],
    ["Priority", job.priority],
    [
      "Kind",
      [job.kind, job.preemptible && "preemptible", job.migratable && "migratable"]
        .filter(Boolean)
        .join(", "),
    ],
    ["In this state for", age(job.since)],
  ]);

/**
 * @param {string} name
 * @returns {import("./route.js").View}
 */
export function jobView(name) {
  const region = h("div");
  return {
    title: name,
    element: region,
    async refresh() {
      const job = await get("JobDetails", ["jobs", name], chosen("run"));
      const [{ choice }, migrations] = await Promise.all([
        get("Explanation", ["jobs", name, "explanation"], { run: job.run, places: 1 }),
        get("Migrations", ["migrations"], { job: name, limit: 10 }),
      ]);
      const moves = migrations.items.filter(({ run }) => run === job.run);
      patch(
        region,
        h(
          "h1",
          {},
          job.job,
          job.run && h("span", { class: "dim" }, `/${job.run}`),
          " ",
          badge(job.state),
        ),
        (job.reason || job.message) && h("p", { class: `reason ${toneOf(job.state)}` }, why(job)),
        job.asked && jobFacts(job),
        choice && verdicts(choice),
        choice &&
          h(
            "p",
            {},
            h(
              "a",
              { href: address("matrix", "", { job: name }) },
              "See it node by node in the capacity matrix",
            ),
          ),
        job.places && job.places.length > 0 && section("Places", taskTable(job.places)),
        moves.length > 0 && section("Migrations", migrationTable(moves)),
        section("Latest decisions", decisionTable(job.decisions?.toReversed() ?? [])),
      );
    },
  };
}
