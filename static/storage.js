/** What outlasts a reload. A browser that blocks storage can still take part, but not resume. */

/** @typedef {{recall: () => any, keep: (value: any) => any}} Draft Keeping null ends it. */

/** @param {string} key */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`viewchain ${key}`));
  } catch {
    return null;
  }
}

/** Returns the value. @param {string} key */
export function keep(key, value) {
  try {
    localStorage.setItem(`viewchain ${key}`, JSON.stringify(value));
  } catch {}
  return value;
}
