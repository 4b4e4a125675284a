/* global element, makeSortable, sortRows */

/** Keeps the daemon's page of jobs up to date, and its tables as they were sorted and scrolled. */
(function keepFresh() {
  const state = document.querySelector('header').appendChild(element('span', 'warning'));
  state.hidden = true;
  const tablesOf = (main) => [...main.querySelectorAll('table')].map(
      (it) => [it.closest('section').firstChild.textContent, it]);

  async function refresh() {
    const answer =
        await fetch(location.pathname + location.search, {signal: AbortSignal.timeout(5000)});
    if (!answer.ok) throw new Error(answer.statusText);
    const fresh =
        new DOMParser().parseFromString(await answer.text(), 'text/html').querySelector('main');
    const old = document.querySelector('main');
    // A click that has begun, or a selection, would be lost.
    if (old.matches(':active') || !getSelection().isCollapsed) return;
    const before = new Map(tablesOf(old).map(
        ([title, it]) => [title, [
          it.querySelector('[aria-sort]'), it.parentElement.scrollLeft, it.parentElement.scrollTop
        ]]));
    old.replaceWith(fresh);
    for (const [title, table] of tablesOf(fresh)) {
      makeSortable(table);
      const [sorted, left, top] = before.get(title) ?? [];
      const header = sorted && table.tHead.rows[0].cells[sorted.cellIndex];
      if (header) sortRows(table, header, sorted.ariaSort === 'ascending');
      table.parentElement.scrollTo(left, top);
    }
  }

  let lastAnswer = new Date();
  async function turn() {
    try {
      if (!document.hidden) await refresh();
      lastAnswer = new Date();
      state.hidden = true;
    } catch {
      state.textContent = `The daemon has not answered since ${lastAnswer.toLocaleTimeString()}.`;
      state.hidden = false;
    }
    setTimeout(turn, 1000);
  }
  setTimeout(turn, 1000);
})();
