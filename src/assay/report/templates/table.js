const table = document.querySelector("table.grid");
const body = table.tBodies[0];
const rows = Array.from(body.rows);
const search = document.querySelector("#search");
const words = new Map(rows.map((row) => [
  row,
  Array.from(row.querySelectorAll("td:not(.number)"), (cell) => cell.textContent).join("\n").toLowerCase(),
]));

search.parentElement.hidden = false;
search.addEventListener("input", () => {
  const wanted = search.value.toLowerCase().split(/\s+/);
  for (const row of rows) row.hidden = !wanted.every((word) => words.get(row).includes(word));
  const shown = rows.filter((row) => !row.hidden).length;
  document.querySelector("#shown").textContent = search.value ? `${shown} of ${rows.length}` : "";
});

Array.from(table.tHead.rows[0].cells).forEach((header, column, headers) => {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  header.append(button);
  const numeric = header.classList.contains("number");
  const key = (row) => (numeric ? Number(row.cells[column].dataset.key) : row.cells[column].textContent);
  button.addEventListener("click", () => {
    const rising = header.ariaSort ? header.ariaSort === "descending" : !numeric || column === 0;
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = rising ? "ascending" : "descending";
    const compare = (a, b) => (numeric ? key(a) - key(b) : key(a).localeCompare(key(b), undefined, { numeric: true }));
    body.append(...rows.slice().sort((a, b) => (rising ? compare(a, b) : compare(b, a))));
  });
});
