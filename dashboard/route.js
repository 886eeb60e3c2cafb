// All that chooses what is shown stands in the address, so that any view can be shared.

/** @typedef {Record<string, string | number | null | undefined>} Parameters */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {HTMLElement} element
 * @property {() => Promise<void>} refresh
 * @property {() => void} [close]
 */

/** "#/links/eth0?node=n1" has the section "links", the name "eth0" and one parameter. */
export function currentRoute() {
  const [, section = "", name = "", query = ""] =
    /^#?\/*([^/?]*)\/?([^?]*)(.*)$/.exec(location.hash) ?? [];
  return {
    section,
    // Unlike decodeURIComponent, this takes a stray "%" as it is.
    name:
      new URLSearchParams(`name=${name.replace(/[+&]/g, encodeURIComponent)}`).get("name") ?? "",
    parameters: Object.fromEntries(new URLSearchParams(query)),
  };
}

/** @param {Parameters} parameters */
export function queryOf(parameters) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(parameters)) {
    if (value !== null && value !== undefined) {
      query.set(key, String(value));
    }
  }
  return String(query) ? `?${query}` : "";
}

/**
 * The shard stays the same, unless it is given.
 * @param {string} section
 * @param {string} [name]
 * @param {Parameters} [parameters]
 */
export function address(section, name = "", parameters = {}) {
  const query = queryOf({ shard: currentRoute().parameters.shard, ...parameters });
  return `#/${section}${name ? `/${encodeURIComponent(name)}` : ""}${query}`;
}

/**
 * This view's address, with some parameters changed.
 * @param {Parameters} changes
 */
export function addressWith(changes) {
  const { section, name, parameters } = currentRoute();
  return address(section, name, { ...parameters, ...changes });
}

/**
 * Those of this view's parameters that go on to the API.
 * @param {string[]} keys
 */
export function chosen(...keys) {
  const { parameters } = currentRoute();
  return Object.fromEntries(keys.map((key) => [key, parameters[key]]));
}
