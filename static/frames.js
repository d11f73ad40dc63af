/** Timing by the screen's own frames. */

/**
 * Wait for the next frame. What is drawn straight afterwards appears in it.
 * @param {AbortSignal} signal
 * @returns {Promise<number>} The frame's time, in milliseconds.
 */
export async function nextFrame(signal) {
  const time = await new Promise(requestAnimationFrame);
  signal.throwIfAborted();
  return time;
}

/**
 * Wait for the frame nearest to `duration` after the one at `start`.
 * @param {number} start
 * @param {number} duration
 * @param {AbortSignal} signal
 * @returns {Promise<{end: number, frames: number}>}
 */
export async function hold(start, duration, signal) {
  let [end, frames, shortest] = [start, 0, Infinity];
  while (frames ? end + shortest / 2 < start + duration : duration > 0) {
    const time = await nextFrame(signal);
    // The shortest gap is the refresh interval; longer ones are dropped frames.
    shortest = Math.min(shortest, time - end);
    [end, frames] = [time, frames + 1];
  }
  return { end, frames };
}
