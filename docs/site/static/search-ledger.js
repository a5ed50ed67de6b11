// The site's search knows the pages' words. This adds the ledger's rows, which hold the numbers.
const ROWS_LISTED = 5;

document.addEventListener("DOMContentLoaded", () => {
  const typed = new URLSearchParams(location.search).get("q")?.trim();
  if (!typed) return;
  const found = ledgerRows.filter(finder(typed, ledgerRows));
  const href = `docs/site/claims.html?${new URLSearchParams(found.length ? { q: typed } : {})}`;
  const words = found.length ? `Matching claims in the ledger: ${found.length}` : "Search the ledger";
  const line = (row) =>
    element("li", {}, element("a", { href: row.link }, row.id), `: ${row.verdict}`);
  document.getElementById("search-results").before(
    element(
      "div", { id: "ledger-matches" },
      element("h2", {}, element("a", { href }, words)),
      element("ul", {}, ...found.slice(0, ROWS_LISTED).map(line)),
    ),
  );
});
