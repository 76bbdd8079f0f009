const byText = new Intl.Collator(undefined, { numeric: true }).compare;

for (const header of document.querySelectorAll("th")) {
  header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of header.parentNode.children) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const body = header.closest("table").tBodies[0];
    const rows = Array.from(body.rows, (row) => [row.cells[header.cellIndex].textContent, row]);
    rows.sort(([a], [b]) => {
      if (a === "" || b === "") return (a === "") - (b === ""); // Blanks go last, either way.
      return sign * (Number.isNaN(a - b) ? byText(a, b) : a - b);
    });
    body.replaceChildren(...rows.map(([, row]) => row));
  });
}
