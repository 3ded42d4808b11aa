// What the referee knows of the present life alone. A kill makes it moot, so it stays out of the state.

/**
 * @typedef {object} Delivery
 * @property {string} handle
 * @property {string} orderId
 * @property {boolean} duplicate Its order was processed when it was received.
 * @property {boolean} [started]
 * @property {boolean} [ended]
 * @property {boolean} [deleted]
 *
 * @typedef {object} Memory
 * @property {Delivery[]} deliveries
 * @property {number} busyUntil When the latest call, other than to the queue or the logger, is answered.
 * @property {number} renders
 * @property {number} uploads
 * @property {number} lastWrites Writes of the status complete.
 * @property {number} retries Deliveries that the clock was moved on for.
 * @property {string[]} recorded Orders that a write has made processed, with a prompt reply that said so.
 */

/**
 * @param {import('./scenarios.js').World} world
 * @returns {Memory}
 */
function memoryOf(world) {
  world.scratch.memory ??= { deliveries: [], busyUntil: world.now, renders: 0, uploads: 0, lastWrites: 0, retries: 0, recorded: [] };
  return world.scratch.memory;
}

module.exports = { memoryOf };
