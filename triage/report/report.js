const table = document.getElementById("findings");
const rows = [...table.tBodies];
const [words, verdict, state] = ["words", "verdict", "state"].map(id => document.getElementById(id));
function filter() {
  const wanted = words.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = row.rows[0].textContent.toLowerCase();
    row.hidden = !wanted.every(word => text.includes(word)) ||
        !["", row.dataset.verdict].includes(verdict.value) || !["", row.dataset.state].includes(state.value);
  }
  document.getElementById("shown").textContent = rows.filter(row => !row.hidden).length + " of " + rows.length;
}
for (const control of [words, verdict, state]) control.addEventListener("input", filter);
filter();
for (const header of table.tHead.rows[0].cells) {
  header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of header.parentNode.cells) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const key = row => row.rows[0].cells[header.cellIndex].textContent;
    table.append(...rows.sort((a, b) => sign * key(a).localeCompare(key(b), "en", {numeric: true})));
  });
}
for (const row of rows) {
  row.rows[0].addEventListener("click", event => { event.preventDefault(); row.classList.toggle("open"); });
}
