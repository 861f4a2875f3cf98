const form = document.querySelector("form");

function applyFilter() {
  const { paper, verdict } = form.elements;
  const fits = (value, wanted) => !wanted.value || value === undefined || value === wanted.value;
  for (const item of document.querySelectorAll("[data-paper]")) {
    item.hidden = !(fits(item.dataset.paper, paper) && fits(item.dataset.verdict, verdict));
  }
  const shown = document.querySelectorAll("details[data-verdict]:not([hidden])").length;
  form.querySelector("output").textContent = `${shown} shown`;
}

// A link must reach its claim even when that is folded or filtered out.
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.tagName !== "DETAILS") return;
  if (target.hidden) form.reset();
  applyFilter();
  target.open = true;
  target.scrollIntoView();
}

form.addEventListener("change", applyFilter);
addEventListener("hashchange", reveal);
applyFilter();
reveal();
