// A button for each query, since a keyboard cannot select text.

function offerToCopySql() {
  for (const query of document.querySelectorAll(".sql pre")) {
    const copy = button("Copy", () => {
      getSelection()?.selectAllChildren(query);
      // A page that was served without TLS has no clipboard, and Ctrl+C then takes the selection.
      navigator.clipboard?.writeText(query.textContent ?? "").then(() => { copy.textContent = "Copied"; }, () => {});
    });
    copy.addEventListener("blur", () => { copy.textContent = "Copy"; });
    query.before(copy);
  }
}
