// Conveniences only. Without them the page has all its text, and its links still work.
(() => {
  const lab = document.querySelector(".lab");
  lab.classList.add("scripted");
  // A page that is served over plain HTTP has no clipboard.
  lab.classList.toggle("copies", Boolean(navigator.clipboard));

  function openRow(address) {
    const row = document.getElementById(decodeURIComponent(address.slice(1)));
    if (row?.matches(".row")) row.open = true;
  }

  async function copy(button) {
    const entry = button.parentElement.querySelector("details");
    entry.open = true;
    try {
      await navigator.clipboard.writeText(entry.querySelector("pre").textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "The browser refused to copy";
    }
  }

  function turn(button) {
    const strip = button.closest(".gallery").querySelector(".strip");
    const starts = [...strip.children].map((figure) => figure.offsetLeft - strip.scrollLeft);
    const way =
      button.value > 0 ? starts.find((start) => start > 1) : starts.findLast((start) => start < -1);
    strip.scrollBy(way ?? 0, 0);
  }

  lab.addEventListener("click", ({ target }) => {
    if (target.matches(".accept > button")) copy(target);
    if (target.matches(".turn button")) turn(target);
    if (target.hash) openRow(target.hash);
  });
  addEventListener("hashchange", () => openRow(location.hash));
  openRow(location.hash);
})();
