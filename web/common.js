'use strict';
/* exported element, duration, exact, percent, showTip, hideTip, installTips, installThemes, key */

function element(tag, className, text) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  if (text !== undefined) made.textContent = text;
  return made;
}

/** To three digits, as the terminal has it. */
function duration(ns) {
  const size = Math.abs(ns);
  if (size < 999.5) return `${Math.round(ns)} ns`;
  for (const [unit, limit, name] of [[1e3, 999.5, 'µs'], [1e6, 999.5, 'ms'], [1e9, 59.95, 's']]) {
    if (size / unit < limit) return `${(ns / unit).toPrecision(3)} ${name}`;
  }
  const sign = ns < 0 ? '-' : '';
  const seconds = Math.round(size / 1e9);
  if (seconds < 3600) return `${sign}${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const minutes = Math.round(size / 60e9);
  return `${sign}${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function exact(ns) { return `${Math.round(ns).toLocaleString('en-US')} ns`; }

function percent(ratio) { return `${(100 * ratio).toFixed(ratio < 0.00995 ? 2 : 1)}%`; }

/** `entries` are pairs of an ink and its name. */
function key(entries) {
  const list = element('ul', 'key');
  for (const [ink, name] of entries) {
    const item = list.appendChild(element('li'));
    item.append(element('i', `ink-${ink}`), name);
  }
  return list;
}

const tip = document.body.appendChild(element('div', 'tip'));
tip.hidden = true;

function showTip(text, pointer) {
  tip.textContent = text;
  tip.hidden = false;
  const room = document.documentElement;
  const below = pointer.clientY + 18 + tip.offsetHeight < room.clientHeight;
  const left = Math.min(pointer.clientX + 12, room.clientWidth - tip.offsetWidth - 4);
  tip.style.left = `${Math.max(left, 4)}px`;
  tip.style.top = `${pointer.clientY + (below ? 18 : -12 - tip.offsetHeight)}px`;
}

function hideTip() { tip.hidden = true; }

/** The browser's own tips, which a page without scripts has, are slow and ignore a finger. */
function installTips() {
  const follow = (event) => {
    if (event.target.closest('.u-over')) return;
    const titled = event.target.closest('[title]');
    if (titled) {
      titled.dataset.tip = titled.title;
      titled.removeAttribute('title');
    }
    const title = event.target.querySelector(':scope > title');
    if (title) {
      event.target.dataset.tip = title.textContent;
      title.remove();
    }
    const text = event.target.closest('[data-tip]')?.dataset.tip;
    if (text) {
      showTip(text, event);
    } else {
      hideTip();
    }
  };
  document.body.addEventListener('pointermove', follow);
  document.body.addEventListener('pointerdown', follow);
  document.documentElement.addEventListener('mouseleave', hideTip);
  addEventListener('scroll', hideTip);
}

/** Whatever is painted with the page's colours listens for 'theme' on the document. */
function installThemes() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const tell = () => document.dispatchEvent(new Event('theme'));
  const button =
      document.querySelector('header').appendChild(element('button', 'theme', 'Light / dark'));
  button.addEventListener('click', () => {
    const root = document.documentElement.dataset;
    const dark = root.theme ? root.theme === 'dark' : system.matches;
    root.theme = dark ? 'light' : 'dark';
    tell();
  });
  system.addEventListener('change', tell);
}
