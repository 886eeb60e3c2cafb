// Every node as a cell of one canvas, which stays quick where 50,000 elements would not.
import { colour, h } from "./dom.js";
import { address } from "./route.js";
import { toneOf } from "./widgets.js";

/** @typedef {import("weir-api").components["schemas"]} Api */
/** @typedef {"link" | "booked" | "busy" | "cpu" | "memory"} Measure */
/** @typedef {{cluster: Api["HeatColumns"], first: number, top: number}} Block */

const titleHeight = 26;
/** The cells are sized to fill about this height. */
const aimedHeight = 380;
/** So many nodes have room for their names. */
const mostNamed = 96;

export class HeatMap {
  /** @type {Api["HeatMap"] | undefined} */
  #data;
  /** @type {Measure} */
  #measure = "link";
  /** @type {Block[]} */
  #blocks = [];
  #nodes = 0;
  #columns = 1;
  #cell = { width: 1, height: 1 };
  #selected = -1;

  #canvas = h("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": "Heat map of the nodes. The arrow keys choose one, and Enter opens it.",
  });
  #marker = h("span", { class: "marker", hidden: true });
  #readout = h("p", { class: "readout", "aria-live": "polite" });
  #resizes = new ResizeObserver(() => this.#draw());
  element = h(
    "div",
    { class: "heat" },
    h("div", { class: "plot" }, this.#canvas, this.#marker),
    this.#readout,
  );

  constructor() {
    this.#resizes.observe(this.#readout);
    const point = (/** @type {MouseEvent} */ event) =>
      this.#select(this.#nodeAt(event.offsetX, event.offsetY));
    this.#canvas.addEventListener("mousemove", point);
    this.#canvas.addEventListener("click", (event) => {
      point(event);
      this.#open();
    });
    this.#canvas.addEventListener("focus", () => this.#select(Math.max(this.#selected, 0)));
    this.#canvas.addEventListener("keydown", (event) => this.#takeKey(event));
  }

  close() {
    this.#resizes.disconnect();
  }

  /**
   * @param {Api["HeatMap"]} data
   * @param {Measure} measure
   */
  show(data, measure) {
    this.#data = data;
    this.#measure = measure;
    this.#draw();
  }

  /** @param {Api["HeatColumns"][]} clusters */
  #layOut(clusters) {
    const width = this.#readout.clientWidth;
    this.#nodes = clusters.reduce((sum, { nodes }) => sum + nodes.length, 0);
    const side = Math.max(
      2,
      Math.min(30, Math.floor(Math.sqrt((width * aimedHeight) / this.#nodes))),
    );
    const named = this.#nodes <= mostNamed;
    this.#columns = Math.max(1, Math.floor(width / (named ? 72 : side)));
    this.#cell = named
      ? { width: Math.floor(width / this.#columns), height: 44 }
      : { width: side, height: side };
    let [first, height] = [0, 0];
    this.#blocks = clusters.map((cluster) => {
      const block = { cluster, first, top: height + titleHeight };
      first += cluster.nodes.length;
      height = block.top + Math.ceil(cluster.nodes.length / this.#columns) * this.#cell.height;
      return block;
    });
    return { width, height, named };
  }

  /**
   * @param {Block} block
   * @param {number} index
   */
  #cornerOf(block, index) {
    return {
      x: (index % this.#columns) * this.#cell.width,
      y: block.top + Math.floor(index / this.#columns) * this.#cell.height,
    };
  }

  /**
   * What is wrong with the node, if anything, as far as the measure shows it.
   * @param {Api["HeatColumns"]} cluster
   * @param {number} index
   */
  #troubleOf(cluster, index) {
    const state = this.#data?.states[cluster.state[index] ?? 0] ?? "READY";
    const condition = this.#data?.conditions[cluster.condition[index] ?? 0] ?? "OK";
    if (state !== "READY") {
      return state;
    }
    return this.#measure === "link" && condition !== "OK" ? condition : undefined;
  }

  #draw() {
    const pen = this.#canvas.getContext("2d");
    if (!this.#data || !pen) {
      return;
    }
    const { width, height, named } = this.#layOut(this.#data.clusters);
    this.#canvas.width = width * devicePixelRatio;
    this.#canvas.height = height * devicePixelRatio;
    this.#canvas.style.cssText = `width: ${width}px; height: ${height}px`;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const ink = Object.fromEntries(
      ["text", "dim", "card", "busy", "warn", "bad", "plain"].map((name) => [name, colour(name)]),
    );
    const gap = named ? 3 : Number(this.#cell.width > 4);
    for (const block of this.#blocks) {
      const { cluster } = block;
      pen.globalAlpha = 1;
      pen.font = "600 12px system-ui, sans-serif";
      pen.fillStyle = ink.dim ?? "";
      pen.fillText(cluster.name, 0, block.top - 8);
      pen.font = "12px system-ui, sans-serif";
      cluster.nodes.forEach((name, index) => {
        const { x, y } = this.#cornerOf(block, index);
        const value = cluster[this.#measure][index] ?? -1;
        const trouble = this.#troubleOf(cluster, index);
        const strength = trouble ? 1 : 0.1 + (0.9 * Math.min(Math.max(value, 0), 100)) / 100;
        pen.globalAlpha = strength;
        pen.fillStyle = ink[trouble ? toneOf(trouble) : value < 0 ? "plain" : "busy"] ?? "";
        pen.fillRect(x, y, this.#cell.width - gap, this.#cell.height - gap);
        if (named) {
          const room = this.#cell.width - 14;
          pen.globalAlpha = 1;
          pen.fillStyle = (strength > 0.7 ? ink.card : ink.text) ?? "";
          pen.fillText(name.length > 10 ? `…${name.slice(-9)}` : name, x + 6, y + 17, room);
          pen.fillText(
            trouble?.toLowerCase() ?? (value < 0 ? "–" : `${value}%`),
            x + 6,
            y + 33,
            room,
          );
        }
      });
    }
    this.#select(this.#selected);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #nodeAt(x, y) {
    const block = this.#blocks.findLast(({ top }) => top <= y);
    const column = Math.floor(x / this.#cell.width);
    if (!block || column >= this.#columns) {
      return -1;
    }
    const index = Math.floor((y - block.top) / this.#cell.height) * this.#columns + column;
    return index < block.cluster.nodes.length ? block.first + index : -1;
  }

  #selection() {
    const block = this.#blocks.findLast(({ first }) => first <= this.#selected);
    const index = this.#selected - (block?.first ?? 0);
    const name = block?.cluster.nodes[index];
    return block && name !== undefined ? { block, index, name } : undefined;
  }

  /** @param {number} node Counted through all clusters; -1 for none. */
  #select(node) {
    this.#selected = node;
    const selection = this.#selection();
    this.#marker.hidden = !selection;
    let text =
      this.#nodes > 0 ? "Point at a node, or use the arrow keys." : "No node is registered.";
    if (selection) {
      const { block, index, name } = selection;
      const { x, y } = this.#cornerOf(block, index);
      this.#marker.style.cssText = `left: ${x}px; top: ${y}px; width: ${this.#cell.width}px; height: ${this.#cell.height}px`;
      /** @type {[Measure, string][]} */
      const words = [
        ["link", "worst link"],
        ["booked", "cards booked"],
        ["busy", "busy"],
        ["cpu", "CPU"],
        ["memory", "memory"],
      ];
      const figures = words
        .filter(([measure]) => (block.cluster[measure][index] ?? -1) >= 0)
        .map(([measure, word]) => `${word} ${block.cluster[measure][index]}%`);
      text = `${name}: ${[this.#troubleOf(block.cluster, index) ?? "READY", ...figures].join(" · ")}`;
    }
    if (this.#readout.textContent !== text) {
      this.#readout.textContent = text;
    }
  }

  #open() {
    const selection = this.#selection();
    if (selection) {
      location.hash = address("nodes", selection.name);
    }
  }

  /** @param {KeyboardEvent} event */
  #takeKey(event) {
    /** @type {Record<string, number>} */
    const steps = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -this.#columns,
      ArrowDown: this.#columns,
      Home: -this.#nodes,
      End: this.#nodes,
    };
    const step = steps[event.key];
    if (event.key === "Enter") {
      this.#open();
    } else if (step !== undefined) {
      event.preventDefault();
      this.#select(Math.max(0, Math.min(this.#nodes - 1, this.#selected + step)));
    }
  }
}
