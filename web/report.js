/* global installTips, installThemes, makeSortable, drawTimelines, drawOverTime */

installThemes();
installTips();
document.querySelectorAll('table').forEach(makeSortable);
for (const data of document.querySelectorAll('script[data-chart]')) {
  const draw = data.dataset.chart === 'timelines' ? drawTimelines : drawOverTime;
  draw(data.closest('figure'), JSON.parse(data.textContent));
}
