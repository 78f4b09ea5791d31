// The report's style and script. They are inline, so that the page is one file and works offline.
#pragma once

#include <string_view>

namespace warpsmith {

inline constexpr std::string_view kReportStyle = R"(
:root { color-scheme: light dark; --ink: #1c2128; --dim: #59636e; --rule: #d5dae0; --page: #fff;
  --box: #f5f7f9; --accent: #0b62c4; --bad: #b3261e; --good: #1a7f37; }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e9ef; --dim: #98a2ad; --rule: #38404a;
  --page: #12161b; --box: #1b2128; --accent: #6cb0ff; --bad: #ff8a80; --good: #62d184; } }
body { font: 14px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--page);
  max-width: 1500px; margin: 0 auto; padding: 16px 24px 60px; }
h1 { font-size: 22px; margin: 8px 0 2px; } h2 { font-size: 17px; margin: 26px 0 8px; }
h3, figcaption { font-size: 13px; font-weight: 600; margin: 12px 0 4px; }
a { color: var(--accent); } .dim, dt { color: var(--dim); } .bad { color: var(--bad); } .good { color: var(--good); }
.row { display: flex; flex-wrap: wrap; gap: 6px 28px; margin: 10px 0; align-items: flex-start; }
.figures b { display: block; font-size: 22px; }
figure { flex: 1 1 280px; margin: 0; max-width: 480px; }
svg text { font-size: 12px; fill: var(--dim); } .grid { stroke: var(--rule); }
.line { fill: none; stroke: var(--accent); stroke-width: 2; } .bar { fill: var(--accent); }
input, select { font: inherit; padding: 4px 8px; } input { width: 22em; max-width: 80vw; }
table { border-collapse: collapse; } #findings { width: 100%; }
th, td { text-align: left; vertical-align: top; padding: 5px 14px 5px 0; border-bottom: 1px solid var(--rule); }
td { overflow-wrap: anywhere; } .head td:not(.title) { white-space: nowrap; }
th button { all: unset; cursor: pointer; white-space: nowrap; } th button:focus-visible { outline: auto; }
th[aria-sort=ascending] button::after { content: " \25b2"; } th[aria-sort=descending] button::after { content: " \25bc"; }
.head { cursor: pointer; } .head:hover, .open .head { background: var(--box); }
.more { display: none; } .open .more, tbody:target .more { display: table-row; }
.more > td { max-width: 0; padding: 4px 0 20px; }
dl { display: grid; grid-template-columns: auto 1fr; gap: 1px 12px; margin: 12px 0 0; } dd { margin: 0; }
ul { margin: 0; padding-left: 18px; }
.panes { display: flex; gap: 10px; } .panes > div { flex: 1 1 0; min-width: 0; }
@media (max-width: 900px) { .panes { display: block; } }
pre, code { font: 12px/1.4 ui-monospace, monospace; }
pre { background: var(--box); padding: 8px; margin: 0; max-height: 26em; overflow: auto; tab-size: 2; }
)";

inline constexpr std::string_view kReportScript = R"(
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
)";

}  // namespace warpsmith
