const filters = [...document.querySelectorAll("#filters select")];
const cards = [...document.querySelectorAll(".failure")];

function applyFilters() {
  for (const card of cards) {
    card.hidden = filters.some((each) => each.value && card.dataset[each.name] !== each.value);
  }
  document.getElementById("shown").textContent = cards.filter((card) => !card.hidden).length;
}

for (const each of filters) each.addEventListener("change", applyFilters);
// A browser can restore the choices on reload, with no change event.
window.addEventListener("pageshow", applyFilters);
