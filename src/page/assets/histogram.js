// Both axes are logarithmic, so that one slow poll among millions still has a bar.

class Histogram {
  static LEFT = 38;
  static TOP = 16;
  static BOTTOM = 118;

  /**
   * @param {HistogramData} data
   * @param {Words} words
   */
  constructor(data, words) {
    this.data = data;
    this.words = words;
    const { counts, binsADecade } = data;
    const firstUsed = Math.max(counts.findIndex((count, bin) => bin > 0 && count > 0), 1);
    this.firstDecade = Math.floor((firstUsed - 1) / binsADecade);
    this.decades = Math.max(Math.ceil((counts.length - 1) / binsADecade) - this.firstDecade, 1);
    const canvas = element("canvas");
    canvas.role = "img";
    canvas.ariaLabel = `Histogram: ${this.summary()}`;
    const note = element("p", this.summary());
    note.className = "help";
    const card = element("section", element("h3", data.measure === "poll" ? `${capitalize(words.poll)} time` : "Scheduling delay"), canvas, note);
    card.className = "histogram";
    byId("histograms", HTMLElement).append(card);
    this.surface = new Surface(canvas, () => this.paint());
    onHover(canvas, (x) => this.describe(x));
    this.paint();
  }

  summary() {
    const { count, unmeasured, p50, p99, max, counts } = this.data;
    return `${formatCount(count)} ${this.words.polls}: p50 ${formatDuration(p50)}, p99 ${formatDuration(p99)}, ` +
      `max ${formatDuration(max)}${counts[0] ? `; ${formatCount(counts[0])} of 0 ns` : ""}` +
      (unmeasured ? `; ${formatCount(unmeasured)} more not measured` : "");
  }

  get decadeWidth() {
    return (this.surface.width - Histogram.LEFT - 24) / this.decades;
  }

  /** @param {number} ns */
  xOf(ns) {
    return Histogram.LEFT + Math.max(Math.log10(ns) - this.firstDecade, 0) * this.decadeWidth;
  }

  /** @param {number} bin */
  startOf(bin) {
    return 10 ** ((bin - 1) / this.data.binsADecade);
  }

  /** @param {number} x */
  describe(x) {
    const bin = 1 + Math.floor(((x - Histogram.LEFT) / this.decadeWidth + this.firstDecade) * this.data.binsADecade);
    const count = bin > 0 ? this.data.counts[bin] : 0;
    if (!count) return [];
    return [
      `${formatCount(count)} (${formatShare(count / this.data.count)})`,
      `From ${formatDuration(this.startOf(bin))} to ${formatDuration(this.startOf(bin + 1))}`,
    ];
  }

  paint() {
    const { LEFT, TOP, BOTTOM } = Histogram;
    const { surface, data } = this;
    const most = Math.max(...data.counts.slice(1), 1);
    const yOf = (/** @type {number} */ count) => BOTTOM - ((BOTTOM - TOP) * Math.log(2 * count)) / Math.log(2 * most);
    surface.clear(BOTTOM + 20);
    for (let count = 1; count <= most; count *= most > 1e5 ? 100 : 10) {
      surface.box("rule", LEFT, Math.round(yOf(count)), surface.width - LEFT, 1);
      surface.label("faint", formatScaled(count, 1000, ["", "K", "M", "G"]).replace(/(\.0+)? /, ""), LEFT - 6, yOf(count), { align: "right" });
    }
    for (let decade = 0; decade <= this.decades; decade += this.decadeWidth < 44 ? 2 : 1) {
      const ns = 10 ** (this.firstDecade + decade);
      surface.box("faint", Math.round(this.xOf(ns)), BOTTOM, 1, 4);
      surface.label("faint", formatDuration(ns).replace(/\.0+/, ""), this.xOf(ns), BOTTOM + 12, { align: "center" });
    }
    data.counts.forEach((count, bin) => {
      if (bin === 0 || count === 0) return;
      surface.box("poll", this.xOf(this.startOf(bin)), yOf(count), this.decadeWidth / data.binsADecade - 1, BOTTOM - yOf(count));
    });
    const areApart = this.xOf(data.p99) - this.xOf(data.p50) > 26;
    for (const name of /** @type {("p50" | "p99")[]} */ (areApart ? ["p50", "p99"] : ["p99"])) {
      surface.box("ink", this.xOf(data[name]), TOP - 3, 1, BOTTOM - TOP + 3, 0.6);
      surface.label("ink", name, this.xOf(data[name]), TOP - 9, { align: "center" });
    }
  }
}
