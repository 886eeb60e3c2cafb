// Reads the API. The token stays in this tab, and goes in a header: there is no cookie to abuse.
import { currentRoute, queryOf } from "./route.js";

const tokenKey = "weir-token";
const patienceMs = 25_000;

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function hasToken() {
  return sessionStorage.getItem(tokenKey) !== null;
}

/** @param {string} secret */
export function setToken(secret) {
  // No secret has other characters, and no header may.
  sessionStorage.setItem(tokenKey, secret.trim().replace(/[^!-~]/g, "?"));
}

let shard = "";

/** @param {string} name The one to read where the address names none. */
export function setUsualShard(name) {
  shard = name;
}

/**
 * @param {string[]} path
 * @param {import("./route.js").Parameters} parameters
 */
export async function request(path, parameters = {}) {
  const query = queryOf({ ...parameters, shard: currentRoute().parameters.shard ?? shard });
  const response = await fetch(`v1/${path.map(encodeURIComponent).join("/")}${query}`, {
    headers: hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(tokenKey)}` } : {},
    redirect: "manual",
    signal: AbortSignal.timeout(patienceMs),
  });
  if (!response.ok) {
    const { error, field } = await response.json().catch(() => ({}));
    const cause = error ?? `the server answers with status ${response.status}`;
    throw new Refusal(response.status, field ? `${field}: ${cause}` : cause);
  }
  return response;
}

/**
 * @template {keyof import("weir-api").components["schemas"]} Name
 * @param {Name} _schema That of the answer, in schemas/openapi.yaml.
 * @param {string[]} path
 * @param {import("./route.js").Parameters} [parameters]
 * @returns {Promise<import("weir-api").components["schemas"][Name]>}
 */
export async function get(_schema, path, parameters) {
  return (await request(path, parameters)).json();
}
