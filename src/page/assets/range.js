// The stretch that the timeline shows, for the pictures that follow it.

/** @typedef {TimeRange & {process: number, isWhole: boolean}} ShownRange */

class RangeStore {
  constructor() {
    /** @type {?ShownRange} null while there is no timeline */
    this.current = null;
    /** @type {((range: ShownRange) => void)[]} */
    this.listeners = [];
  }

  /** @param {(range: ShownRange) => void} listener called after each change, so at every step of a drag */
  follow(listener) {
    this.listeners.push(listener);
  }

  /** @param {ShownRange} range */
  announce(range) {
    if (JSON.stringify(range) === JSON.stringify(this.current)) return;
    this.current = range;
    for (const listener of this.listeners) listener(range);
  }
}

const shownRange = new RangeStore();
