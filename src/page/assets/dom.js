// Elements, canvases and the tooltip. Text only ever enters the page as text nodes.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {...(string | Node)} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * @param {string} label
 * @param {() => void} action
 */
function button(label, action) {
  const made = element("button", label);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

/** @param {[string, string][]} entries a colour's name in the style sheets, and its meaning */
function legendItems(entries) {
  return entries.map(([name, meaning]) => {
    const swatch = element("span");
    swatch.style.background = name === "hatch"
      ? "repeating-linear-gradient(135deg, var(--faint) 0 1px, transparent 1px 4px)" : `var(--${name})`;
    return element("li", swatch, meaning);
  });
}

/**
 * @param {string} id
 * @param {[string, string][]} entries
 */
function fillLegend(id, entries) {
  byId(id, HTMLElement).replaceChildren(...legendItems(entries));
}

/**
 * @param {HTMLElement} target
 * @param {Record<string, () => void>} actions by key
 */
function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

/**
 * @param {HTMLElement} target
 * @param {(x: number, y: number) => string[]} describe lines, or none
 */
function onHover(target, describe) {
  const tooltip = byId("tooltip", HTMLElement);
  target.addEventListener("pointerleave", () => { tooltip.hidden = true; });
  target.addEventListener("pointermove", (event) => {
    const lines = event.buttons ? [] : describe(event.offsetX, event.offsetY);
    tooltip.replaceChildren(...lines.map((line) => element("div", line)));
    tooltip.hidden = lines.length === 0;
    const { offsetWidth, offsetHeight } = tooltip;
    const below = event.clientY + 18;
    tooltip.style.left = `${clamp(event.clientX + 12, 0, document.documentElement.clientWidth - offsetWidth - 8)}px`;
    tooltip.style.top = `${below + offsetHeight > innerHeight ? event.clientY - offsetHeight - 12 : below}px`;
  });
}

/** @type {Map<string, string>} */
const resolvedColours = new Map();

/** @param {string} name of a custom property in page.css */
function colour(name) {
  let resolved = resolvedColours.get(name);
  if (!resolved) {
    const probe = document.body.appendChild(element("span"));
    probe.style.color = `var(--${name})`;
    resolved = getComputedStyle(probe).color;
    probe.remove();
    resolvedColours.set(name, resolved);
  }
  return resolved;
}

function announceTheme() {
  resolvedColours.clear();
  dispatchEvent(new Event("themechange"));
}

function setUpTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const toggle = byId("theme", HTMLButtonElement);
  const { dataset } = document.documentElement;
  prefersDark.addEventListener("change", announceTheme);
  toggle.hidden = false;
  toggle.addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : prefersDark.matches;
    dataset.theme = isDark ? "light" : "dark";
    announceTheme();
  });
}

/** A canvas in CSS pixels, which is painted again when its width or the theme changes. */
class Surface {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} paint
   */
  constructor(canvas, paint) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.width = 0;
    addEventListener("themechange", paint);
    new ResizeObserver(() => {
      if (canvas.clientWidth !== this.width) requestAnimationFrame(paint);
    }).observe(canvas);
  }

  /** @param {number} height */
  clear(height) {
    const LARGEST_SIDE = 16384; // browsers refuse much more
    const ratio = Math.min(devicePixelRatio, LARGEST_SIDE / height);
    this.canvas.style.height = `${height}px`;
    this.width = this.canvas.clientWidth;
    this.canvas.width = Math.round(this.width * ratio);
    this.canvas.height = Math.round(height * ratio);
    this.context.scale(ratio, ratio);
    this.context.font = `11px ${getComputedStyle(this.canvas).fontFamily}`;
    this.context.textBaseline = "middle";
  }

  /**
   * @param {string} name of a colour
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   * @param {number} [opacity]
   */
  box(name, x, y, width, height, opacity = 1) {
    this.context.fillStyle = colour(name);
    this.context.globalAlpha = opacity;
    this.context.fillRect(x, y, width, height);
    this.context.globalAlpha = 1;
  }

  /**
   * Columns of one pixel each, side by side. As one shape, they are drawn many times faster.
   * @param {string} name of a colour
   * @param {number} left
   * @param {number} bottom
   * @param {Float32Array} heights
   */
  columns(name, left, bottom, heights) {
    const { context } = this;
    context.beginPath();
    context.moveTo(left, bottom);
    heights.forEach((height, x) => {
      context.lineTo(left + x, bottom - height);
      context.lineTo(left + x + 1, bottom - height);
    });
    context.lineTo(left + heights.length, bottom);
    context.fillStyle = colour(name);
    context.fill();
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  outline(x, y, width, height) {
    this.context.strokeStyle = colour("ink");
    this.context.lineWidth = 2;
    this.context.strokeRect(x, y, width, height);
  }

  /**
   * Writes as much of the text as fits in `room`.
   * @param {string} name of a colour
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {{room?: number, align?: CanvasTextAlign}} [options]
   */
  label(name, text, x, y, { room = Infinity, align = "left" } = {}) {
    const LEAST_CHARACTERS = 3;
    const width = this.context.measureText(text).width;
    const fitting = Math.floor((text.length * room) / width) - 2;
    if (width > room && fitting < LEAST_CHARACTERS) return;
    this.context.fillStyle = colour(name);
    this.context.textAlign = align;
    this.context.fillText(width > room ? `${text.slice(0, fitting)}…` : text, x, y, Math.min(room, width));
  }
}
