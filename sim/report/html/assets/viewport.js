/** The stretch of time in view, and the ways to move it. */
export class Viewport {
  /** @param {number} whole @param {number} shortest @param {() => void} changed */
  constructor(whole, shortest, changed) {
    this.whole = whole;
    this.shortest = shortest;
    this.changed = changed;
    this.from = 0;
    this.length = whole;
  }

  get to() {
    return this.from + this.length;
  }

  /** @param {number} from @param {number} length */
  show(from, length) {
    this.length = Math.min(this.whole, Math.max(this.shortest, length));
    this.from = Math.min(this.whole - this.length, Math.max(0, from));
    this.changed();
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
    this.show(this.from + widths * this.length, this.length);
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
      if (surface.hasPointerCapture(event.pointerId)) this.show(grabbed - shareAt(event) * this.length, this.length);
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
