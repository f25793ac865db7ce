// Zooms and searches the flame graph that svg.c draws. It reads names from the picture, and only as text.
{
  const [PADDING, CHARACTER_WIDTH, FEWEST_COLUMNS, BASELINE, RESET_WIDTH] = [3, 6.7, 4, 11, 86];

  /**
   * @param {Element} parent
   * @param {string} tag
   * @param {Record<string, string | number>} attributes
   */
  const addElement = (parent, tag, attributes) => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
    return parent.appendChild(made);
  };

  const boxes = [...document.querySelectorAll("g")].map((group) => {
    const rect = group.getElementsByTagName("rect")[0];
    const [start, weight, self, y] = [group.dataset.start, group.dataset.weight, group.dataset.self, rect.getAttribute("y")].map(Number);
    const [name, , file = ""] = (group.querySelector("title")?.textContent ?? "").split("\n");
    const label = group.querySelector("desc")?.textContent ?? "";
    return { group, rect, start, weight, self, y, name, file, label, text: group.querySelector("text") };
  });
  /** @typedef {typeof boxes[number]} Box */
  const [root] = boxes;
  const left = root.rect.x.baseVal.value;
  const graphWidth = Math.ceil(root.rect.width.baseVal.value);

  const controls = addElement(document.documentElement, "svg", { overflow: "visible" });
  const backing = addElement(controls, "rect", { y: 8, height: 20, rx: 4, fill: "#fff", stroke: "#1a56b0" });

  /** They stay at the top right of the window, however far a tall graph is scrolled. */
  const placeControls = () => {
    const corner = new DOMPoint(innerWidth - 30, 0).matrixTransform(root.rect.getScreenCTM()?.inverse());
    const searchWidth = CHARACTER_WIDTH * (searchControl.textContent ?? "").length;
    const width = searchWidth + (resetControl.textContent ? RESET_WIDTH : 0);
    controls.setAttribute("x", String(Math.min(left + graphWidth - 6, corner.x)));
    controls.setAttribute("y", String(Math.max(0, corner.y)));
    resetControl.setAttribute("x", String(-width));
    searchControl.setAttribute("x", String(-searchWidth));
    backing.setAttribute("x", String(-width - 6));
    backing.setAttribute("width", String(width + 12));
  };

  /** @param {() => void} action */
  const addControl = (action) => {
    const control = addElement(controls, "text", { y: 22, fill: "#1a56b0", cursor: "pointer", role: "button", tabindex: 0 });
    control.addEventListener("click", action);
    control.addEventListener("keydown", ({ key }) => key === "Enter" && action());
    return control;
  };

  /**
   * Where a name does not fit, its last parts say the most.
   * @param {string} label
   * @param {number} columns
   */
  const fit = (label, columns) => {
    if (columns < FEWEST_COLUMNS) return "";
    let shown = label;
    while (shown.length > columns && shown.includes("::")) shown = shown.slice(shown.indexOf("::") + 2);
    return shown.length > columns ? `${shown.slice(0, columns - 1)}…` : shown;
  };

  /**
   * The callers of the focus lie below it, and fill the graph.
   * @param {Box} focus
   */
  const zoom = (focus) => {
    const scale = graphWidth / focus.weight;
    for (const box of boxes) {
      const start = Math.max(box.start, focus.start);
      const width = (Math.min(box.start + box.weight, focus.start + focus.weight) - start) * scale;
      box.group.style.display = width > 0 ? "" : "none";
      if (width <= 0) continue;
      const x = left + (start - focus.start) * scale;
      box.group.style.opacity = box.y > focus.y ? "0.5" : "";
      box.rect.setAttribute("x", String(x));
      box.rect.setAttribute("width", String(width > 2 ? width - 0.5 : width));
      box.text ??= /** @type {SVGTextElement} */ (addElement(box.group, "text", { y: box.y + BASELINE }));
      box.text.setAttribute("x", String(x + PADDING));
      box.text.textContent = fit(box.label, Math.floor((width - PADDING) / CHARACTER_WIDTH));
    }
    resetControl.textContent = focus === root ? "" : "Reset zoom";
    placeControls();
  };

  /**
   * Text is looked for as it stands, unless it is a regular expression between slashes.
   * @param {string} text
   */
  const patternOf = (text) => {
    const plain = new RegExp(text.replace(/\W/g, "\\$&"), "i");
    try {
      return /^\/.+\/$/.test(text) ? new RegExp(text.slice(1, -1), "i") : plain;
    } catch {
      return plain;
    }
  };

  /**
   * Boxes come before their callees, so a match inside another is counted once.
   * @param {string} text
   */
  const search = (text) => {
    const pattern = patternOf(text);
    let [matched, self, countedTo] = [0, 0, 0];
    for (const box of boxes.slice(1)) {
      const isMatch = text !== "" && [box.label, box.name, box.file].some((part) => pattern.test(part));
      box.rect.style.fill = isMatch ? "#f783e4" : "";
      if (isMatch) self += box.self;
      if (!isMatch || box.start < countedTo) continue;
      matched += box.weight;
      countedTo = box.start + box.weight;
    }
    const [all, own] = [matched, self].map((weight) => (100 * weight / root.weight).toFixed(1));
    searchControl.textContent = text ? `Matches: ${all}% with callees, ${own}% without` : "Search";
    placeControls();
  };

  const ask = () => search(prompt("Search functions and files, for text or for a /regular expression/") ?? "");
  const searchControl = addControl(ask);
  const resetControl = addControl(() => zoom(root));
  search("");
  for (const change of ["scroll", "resize"]) addEventListener(change, placeControls);
  for (const box of boxes) {
    box.group.style.cursor = "pointer";
    box.group.addEventListener("click", () => zoom(box));
  }
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      zoom(root);
      search("");
    } else if (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      ask();
    }
  });
}
