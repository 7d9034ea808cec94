const FIRST_ROWS = 25;
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const fold = (text) => text.normalize("NFKC").toLowerCase();

for (const listing of document.querySelectorAll(".listing")) {
  const body = listing.querySelector("tbody");
  const filter = listing.querySelector("input");
  const more = listing.querySelector(".more");
  const headers = [...listing.querySelectorAll("th")];
  const words = (row) => [...row.querySelectorAll("div")].map((line) => line.textContent).join(" ");
  const rows = [...body.rows].map((row) => ({ row, text: fold(words(row)) }));
  let limit = FIRST_ROWS;

  // Only the rows on show are in the document, so that a long table stays quick.
  const show = () => {
    const wanted = fold(filter.value).split(/\s+/);
    const matching = rows.filter(({ text }) => wanted.every((word) => text.includes(word)));
    const shown = document.createDocumentFragment();
    for (const { row } of matching.slice(0, limit)) shown.append(row);
    body.replaceChildren(shown);
    more.hidden = matching.length <= limit;
    listing.querySelector("[role=status]").textContent =
      `${Math.min(limit, matching.length)} of ${matching.length} rows`;
  };

  headers.forEach((header, column) => {
    header.querySelector("button").addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      rows.sort((first, second) => {
        const [a, b] = [first.row.cells[column], second.row.cells[column]];
        return sign * (a.dataset.order - b.dataset.order || collator.compare(a.textContent, b.textContent));
      });
      show();
    });
  });
  filter.addEventListener("input", show);
  more.addEventListener("click", () => { limit *= 4; show(); });
  addEventListener("beforeprint", () => { limit = Infinity; show(); });
  listing.querySelector(".tools").hidden = rows.length < 2;
  show();
}
