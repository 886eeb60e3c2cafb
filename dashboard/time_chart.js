// Figures over time, drawn by Chart.js.
import { colour, h } from "./dom.js";
import { clock } from "./format.js";

/** @template {string} Series */
export class TimeChart {
  #lines;
  #chart;

  /**
   * @param {string} label
   * @param {{key: Series, label: string, ink: string, dash?: number[]}[]} lines
   * @param {(value: number) => string} format
   */
  constructor(label, lines, format) {
    const canvas = h("canvas", { role: "img", "aria-label": label });
    this.element = h("div", { class: lines.length > 1 ? "chart" : "chart low" }, canvas);
    const [text, grid] = [colour("dim"), { color: colour("line") }];
    this.#lines = lines;
    this.#chart = new Chart(canvas, {
      type: "line",
      data: {
        datasets: lines.map(({ label: name, ink, dash }) => ({
          label: name,
          data: /** @type {{x: number, y: number}[]} */ ([]),
          borderColor: colour(ink),
          backgroundColor: colour(ink),
          borderDash: dash,
          borderWidth: 2,
          pointRadius: 0,
          stepped: true,
        })),
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        scales: {
          x: {
            type: "linear",
            grid,
            ticks: {
              color: text,
              maxRotation: 0,
              maxTicksLimit: 7,
              includeBounds: false,
              callback: clock,
            },
          },
          y: {
            beginAtZero: true,
            grace: "5%",
            grid,
            afterFit: (axis) => (axis.width = 56),
            ticks: { color: text, maxTicksLimit: 6, callback: (value) => format(Number(value)) },
          },
        },
        plugins: {
          legend: { align: "end", labels: { color: text, boxWidth: 18, boxHeight: 2 } },
          tooltip: {
            callbacks: {
              title: ([item]) => clock(item?.parsed.x ?? 0),
              label: (item) => `${item.dataset.label}: ${format(item.parsed.y)}`,
            },
          },
        },
      },
    });
  }

  close() {
    this.#chart.destroy();
  }

  /**
   * @param {({time: string} & {[Key in Series]?: number | null})[]} history Not empty.
   * @param {number} spanMs
   */
  show(history, spanMs) {
    const times = history.map(({ time }) => Date.parse(time));
    const end = times.at(-1) ?? 0;
    const start = Math.min(Math.max(times[0] ?? 0, end - spanMs), end - 10_000);
    this.#lines.forEach(({ key }, index) => {
      const dataset = this.#chart.data.datasets[index];
      if (dataset) {
        dataset.data = history.map((point, at) => ({ x: times[at] ?? 0, y: point[key] ?? NaN }));
      }
    });
    Object.assign(this.#chart.options.scales?.x ?? {}, { min: start, max: end });
    this.#chart.update();
  }
}
