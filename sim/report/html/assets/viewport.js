/**
 * The stretch of time in view, and the ways to move it. Its times are those of the first side. Another side may be
 * shifted against it, but all have one scale.
 */
export class Viewport {
  /** @param {number[]} ends of the sides @param {number} shortest @param {(isPan: boolean) => void} changed */
  constructor(ends, shortest, changed) {
    this.ends = ends;
    this.shifts = ends.map(() => 0);
    this.whole = Math.max(...ends) || 1e-6;
    this.shortest = shortest;
    this.changed = changed;
    this.from = 0;
    this.length = this.whole;
  }

  /**
   * What is in view, by a side's own clock.
   * @param {number} side
   */
  on(side) {
    const from = this.from + this.shifts[side];
    return { from, to: from + this.length, length: this.length };
  }

  /**
   * Puts these times, one for each side, at the same place.
   * @param {number[]} times
   */
  lineUp(times) {
    this.shifts = times.map((time) => time - times[0]);
  }

  /**
   * The whole step is shown with no shift.
   * @param {number} from @param {number} length
   */
  show(from, length, isPan = false) {
    this.length = Math.min(this.whole, Math.max(this.shortest, length));
    if (this.length === this.whole) this.shifts.fill(0);
    const earliest = -Math.max(...this.shifts);
    const latest = Math.max(...this.ends.map((end, side) => end - this.shifts[side]));
    this.from = Math.max(earliest, Math.min(latest - this.length, from)) || 0;
    this.changed(isPan);
  }

  /**
   * The time at the share `anchor` of the width stays where it is.
   * @param {number} factor
   */
  zoom(factor, anchor = 0.5) {
    const length = Math.min(this.whole, Math.max(this.shortest, this.length / factor));
    this.show(this.from + anchor * (this.length - length), length);
  }

  /** @param {number} widths */
  pan(widths) {
    this.show(this.from + widths * this.length, this.length, true);
  }

  /** @param {string} key @returns {boolean} whether it is one of ours */
  press(key) {
    if (["+", "=", "w"].includes(key)) this.zoom(1.5);
    else if (["-", "s"].includes(key)) this.zoom(1 / 1.5);
    else if (["ArrowLeft", "a"].includes(key)) this.pan(-0.2);
    else if (["ArrowRight", "d"].includes(key)) this.pan(0.2);
    else if (key === "0") this.show(0, this.whole);
    else return false;
    return true;
  }

  /** @param {HTMLElement} surface @param {(event: MouseEvent) => number} shareAt of the width */
  follow(surface, shareAt) {
    let grabbed = 0;
    surface.addEventListener("pointerdown", (event) => {
      grabbed = this.from + shareAt(event) * this.length;
      if (event.button === 0) surface.setPointerCapture(event.pointerId);
    });
    surface.addEventListener("pointermove", (event) => {
      if (surface.hasPointerCapture(event.pointerId))
        this.show(grabbed - shareAt(event) * this.length, this.length, true);
    });
    surface.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(event.key)) event.preventDefault();
    });
    surface.addEventListener("wheel", (event) => {
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan((event.deltaX * pixels) / surface.clientWidth);
      else if (event.ctrlKey || document.activeElement === surface)
        this.zoom(Math.exp((-event.deltaY * pixels) / 300), shareAt(event));
      else return; // the reader is scrolling past
      event.preventDefault();
    }, { passive: false });
  }
}
