// The scripts of this folder are joined into one, in any order: none runs until all are loaded.

async function start() {
  setUpTheme();
  makeTablesSortable(document.body);
  offerToCopySql();
  const pictures = await loadPictures();
  pictures.timelines = pictures.timelines.filter(({ lanes, series }) => lanes.length + series.length > 0);
  const timeline = pictures.timelines.length > 0 ? new Timeline(pictures, findingMarkers) : null;
  const book = pictures.stories && new StoryBook(pictures, pictures.stories);
  if (book) listKinds(book, pictures.processes);
  for (const histogram of pictures.histograms) new Histogram(histogram, pictures.words);
  if (pictures.flames.length > 0) new FlameGraph(pictures);
  new Selector(timeline, book); // last, since it scrolls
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
