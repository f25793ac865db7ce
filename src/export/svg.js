// Zooms and searches the flame graph that svg.c draws. It reads names from the picture, and only as text.
{
  const [PADDING, CHARACTER_WIDTH, FEWEST_COLUMNS, BASELINE] = [3, 6.7, 4, 11];

  /**
   * @param {Element} parent
   * @param {Record<string, string | number>} attributes
   */
  const addText = (parent, attributes) => {
    const text = document.createElementNS("http://www.w3.org/2000/svg", "text");
    for (const [name, value] of Object.entries(attributes)) text.setAttribute(name, String(value));
    return parent.appendChild(text);
  };

  const boxes = [...document.querySelectorAll("g")].map((group) => {
    const rect = group.getElementsByTagName("rect")[0];
    const [start, weight, y] = [group.dataset.start, group.dataset.weight, rect.getAttribute("y")].map(Number);
    const [name, , file = ""] = (group.querySelector("title")?.textContent ?? "").split("\n");
    const label = group.querySelector("desc")?.textContent ?? "";
    return { group, rect, start, weight, y, name, file, label, text: group.querySelector("text") };
  });
  /** @typedef {typeof boxes[number]} Box */
  const [root] = boxes;
  const left = root.rect.x.baseVal.value;
  const graphWidth = Math.ceil(root.rect.width.baseVal.value);

  /**
   * @param {number} fromRight
   * @param {() => void} action
   */
  const addControl = (fromRight, action) => {
    const control = addText(document.documentElement, {
      x: left + graphWidth - fromRight, y: 22, "text-anchor": "end", fill: "#1a56b0", cursor: "pointer", role: "button", tabindex: 0,
    });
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
      box.text ??= addText(box.group, { y: box.y + BASELINE });
      box.text.setAttribute("x", String(x + PADDING));
      box.text.textContent = fit(box.label, Math.floor((width - PADDING) / CHARACTER_WIDTH));
    }
    resetControl.textContent = focus === root ? "" : "Reset zoom";
  };

  /**
   * What is no regular expression, such as "f(", is looked for as it stands.
   * @param {string} text
   */
  const patternOf = (text) => {
    try {
      return new RegExp(text, "i");
    } catch {
      return new RegExp(text.replace(/\W/g, "\\$&"), "i");
    }
  };

  /**
   * Boxes come before their callees, so a match inside another is counted once.
   * @param {string} text
   */
  const search = (text) => {
    const pattern = patternOf(text);
    let [matched, countedTo] = [0, 0];
    for (const box of boxes.slice(1)) {
      const isMatch = text !== "" && [box.label, box.name, box.file].some((part) => pattern.test(part));
      box.rect.style.fill = isMatch ? "#f783e4" : "";
      if (!isMatch || box.start < countedTo) continue;
      matched += box.weight;
      countedTo = box.start + box.weight;
    }
    searchControl.textContent = text ? `Matches: ${(100 * matched / root.weight).toFixed(1)}%` : "Search";
  };

  const ask = () => search(prompt("Search functions and files, by regular expression") ?? "");
  const searchControl = addControl(0, ask);
  const resetControl = addControl(120, () => zoom(root));
  searchControl.textContent = "Search";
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
