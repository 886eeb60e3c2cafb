// chart.min.js defines this before any module runs.
declare const Chart: typeof import("chart.js").Chart;
