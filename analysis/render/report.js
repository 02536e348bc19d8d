"use strict";

// Numbers sort by their data-key and text by collation order. Empty cells always come last.
function sortRows(table, heading) {
  const isNumeric = heading.classList.contains("number");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const getSortKey = (row) => {
    const cell = row.cells[heading.cellIndex];
    return (isNumeric ? cell.dataset.key : cell.textContent) || null;
  };
  const collator = new Intl.Collator("en", { numeric: true });
  const compareRows = (first, second) => {
    const [a, b] = [getSortKey(first), getSortKey(second)];
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (isNumeric ? a - b : collator.compare(a, b));
  };
  for (const body of table.tBodies) {
    const rows = [...body.querySelectorAll("tr:not(.group)")];
    for (const row of rows.sort(compareRows)) body.append(row);
  }
}

// A long table starts with its first rows, or its first group, so that the page can be skimmed.
function addCollapseButton(table) {
  const rowCount = table.querySelectorAll("tbody tr:not(.group)").length;
  if (rowCount <= 20) return;
  const button = document.createElement("button");
  button.addEventListener("click", () => {
    button.textContent = table.classList.toggle("folded") ? `Show all ${rowCount} rows` : "Show fewer";
  });
  table.parentElement.after(button);
  button.click();
}

for (const table of document.querySelectorAll("table.sortable")) {
  if (!table.classList.contains("paper")) addCollapseButton(table);
  for (const heading of table.tHead.rows[0].cells) {
    heading.tabIndex = 0;
    heading.addEventListener("click", () => sortRows(table, heading));
    heading.addEventListener("keydown", (event) => {
      if (event.key === "Enter") sortRows(table, heading);
    });
  }
}
