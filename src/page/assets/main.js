// The scripts of this folder are joined into one, in any order: none runs until all are loaded.

async function start() {
  setUpTheme();
  makeTablesSortable(document.body);
  const pictures = await loadPictures();
  pictures.timelines = pictures.timelines.filter(({ lanes, series }) => lanes.length + series.length > 0);
  new Selector(pictures.timelines.length > 0 ? new Timeline(pictures, findingMarkers) : null);
  for (const histogram of pictures.histograms) new Histogram(histogram, pictures.words);
  if (pictures.flames.length > 0) new FlameGraph(pictures);
  document.body.dataset.ready = "";
}

addEventListener("DOMContentLoaded", () => {
  start().catch((error) => {
    const failure = byId("failure", HTMLElement);
    failure.textContent = `The pictures could not be drawn: ${error}`;
    failure.hidden = false;
    throw error;
  });
});
