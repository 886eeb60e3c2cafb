// Figures for people, in the units that Weir's settings and messages use.

/** @typedef {number | null | undefined} Figure */

const none = "–";
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const twoDecimals = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

/**
 * @param {Figure} value
 * @param {number} base
 * @param {string[]} units
 */
function scaled(value, base, units) {
  if (value === null || value === undefined) {
    return none;
  }
  const power = Math.floor(Math.log(Math.max(Math.abs(value), 1)) / Math.log(base) + 1e-9);
  const index = Math.min(power, units.length - 1);
  return threeDigits.format(value / base ** index) + units[index];
}

/** @param {Figure} bitsPerSecond */
export const rate = (bitsPerSecond) => scaled(bitsPerSecond, 1000, ["", "k", "M", "G", "T", "P"]);

/** @param {Figure} bytes */
export const size = (bytes) => scaled(bytes, 1024, ["", "Ki", "Mi", "Gi", "Ti", "Pi"]);

/** @param {Figure} value */
export const count = (value) => (typeof value === "number" ? twoDecimals.format(value) : none);

/** @param {Figure} fraction */
export const percent = (fraction) =>
  typeof fraction === "number"
    ? `${fraction < 0.01 ? threeDigits.format(100 * fraction) : Math.round(100 * fraction)}%`
    : none;

/**
 * @param {string} resource
 * @param {Figure} value
 */
export function amount(resource, value) {
  if (resource === "bandwidth") {
    return rate(value);
  }
  return resource === "memory" || resource === "gpu_memory" ? size(value) : count(value);
}

/**
 * @param {number} number
 * @param {string} noun
 */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {Figure} ms */
export function duration(ms) {
  if (ms === null || ms === undefined) {
    return none;
  }
  const seconds = Math.floor(ms / 1000);
  if (seconds < 60) {
    return ms < 1000 ? `${threeDigits.format(ms)}ms` : `${threeDigits.format(ms / 1000)}s`;
  }
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (hours === 0) {
    return `${minutes}m ${seconds % 60}s`;
  }
  return hours < 48 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d`;
}

/** @param {string | null | undefined} time */
export function age(time) {
  return time
    ? duration(Math.max(1, Math.floor((Date.now() - Date.parse(time)) / 1000)) * 1000)
    : none;
}

/** @param {string | number} time In the browser's own zone. */
export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");
