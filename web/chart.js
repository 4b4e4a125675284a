/* global uPlot, element, duration, showTip, hideTip */
/* exported Zoom, addChart, colour, fillFor, stackOrder */

/** The classes, as the ledger's bar has them. */
const stackOrder = [
  'kernel', 'transfer', 'unknown', 'dispatch', 'completion', 'enqueue', 'build', 'api', 'profiler',
  'host'
];

function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Time that is not known is hatched, so that it passes for no class in any colour vision. */
function fillFor(context, ink) {
  if (ink !== 'unknown' && ink !== 'untimed') return colour(ink);
  const tile = new OffscreenCanvas(6, 6).getContext('2d');
  tile.fillStyle = colour(ink);
  for (let i = 0; i < 6; ++i) tile.fillRect(i, 5 - i, ink === 'unknown' ? 3 : 1, 1);
  return context.createPattern(tile.canvas, 'repeat');
}

/** The part of a time axis that some charts show, and the buttons that change it. */
class Zoom {
  constructor(from, to, narrowest) {
    this.limits = [from, Math.max(to, from + 1)];
    this.narrowest = narrowest;
    this.plots = [];
    this.controls = element('div', 'zoom');
    for (const [text, name, move] of [
             ['+', 'Zoom in', () => this.step(0.25, -0.25)],
             ['−', 'Zoom out', () => this.step(-0.5, 0.5)],
             ['←', 'Earlier', () => this.step(-0.5, -0.5)],
             ['→', 'Later', () => this.step(0.5, 0.5)],
             ['All', 'Show all', () => this.show(...this.limits)],
    ]) {
      const button = this.controls.appendChild(element('button', '', text));
      button.ariaLabel = name;
      button.addEventListener('click', move);
    }
    this.readout = this.controls.appendChild(element('output'));
    this.show(...this.limits);
  }

  step(fromShare, toShare) {
    const span = this.to - this.from;
    this.show(this.from + fromShare * span, this.to + toShare * span);
  }

  show(from, to) {
    const [first, last] = this.limits;
    const span = Math.min(Math.max(to - from, this.narrowest), last - first);
    this.from = Math.min(Math.max((from + to - span) / 2, first), last - span);
    this.to = this.from + span;
    Object.assign(this.readout.dataset, {from: this.from, to: this.to});
    this.readout.textContent =
        span < last - first ? `${duration(span)} of ${duration(last - first)}` : 'Drag to zoom';
    for (const plot of this.plots) plot.setScale('x', {min: this.from, max: this.to});
  }
}

const tickSteps = [
  ...[1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9].flatMap((it) => [it, 2 * it, 5 * it]),
  ...[10, 30, 60, 120, 300, 600, 1800].map((seconds) => seconds * 1e9),
  ...[1, 2, 6, 12, 24, 48, 120, 240, 720, 2400, 24000].map((hours) => hours * 3600e9),
];

/** As many digits as tell the ticks apart. Past two minutes, as hours:minutes:seconds. */
function tickTexts(ticks, step) {
  const largest = Math.max(...ticks);
  const [unit, name] =
      [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']].find(([it]) => largest >= it) ?? [1, 'ns'];
  const digits = Math.max(Math.ceil(Math.log10(unit / step) - 1e-9), 0);
  if (largest < 120e9) return ticks.map((it) => `${(it / unit).toFixed(digits)} ${name}`);
  return ticks.map((it) => {
    const minutes = String(Math.floor(it / 60e9) % 60).padStart(2, '0');
    const seconds = (it % 60e9 / 1e9).toFixed(digits).padStart(digits ? digits + 3 : 2, '0');
    return `${Math.floor(it / 3600e9)}:${minutes}:${seconds}`;
  });
}

/**
 * Fills `holder` with a time axis and an area of `height` above it. `paint(context, x, width)`
 * draws in that area's CSS pixels, where `x` places a time; `describe(left, top)` gives the tip
 * there.
 */
function addChart(holder, zoom, {height, shares, paint, describe}) {
  const style = {
    stroke: () => colour('muted'),
    font: '12px system-ui, sans-serif',
    ticks: {show: false}
  };
  const size = () => ({width: holder.clientWidth, height: height + 8 + 26});
  const draw = (plot) => {
    const {left, top, width} = plot.bbox;
    const context = plot.ctx;
    context.save();
    context.translate(left, top);
    context.scale(uPlot.pxRatio, uPlot.pxRatio);
    context.beginPath();
    context.rect(0, 0, width / uPlot.pxRatio, height);
    context.clip();
    Object.assign(context, {font: style.font, textAlign: 'left', textBaseline: 'middle'});
    paint(context, (time) => plot.valToPos(time, 'x'), width / uPlot.pxRatio);
    context.restore();
  };
  const select = (plot) => {
    const {left, width} = plot.select;
    plot.setSelect({width: 0, height: 0}, false);
    if (width > 0) zoom.show(plot.posToVal(left, 'x'), plot.posToVal(left + width, 'x'));
  };
  const plot = new uPlot(
      {
        ...size(),
        padding: [8, 26, 0, shares ? 0 : 22],
        legend: {show: false},
        cursor: {
          y: false,
          points: {show: false},
          drag: {dist: 4, setScale: false},
          bind: {dblclick: () => () => zoom.show(...zoom.limits)}
        },
        scales: {x: {time: false, min: zoom.from, max: zoom.to}, y: {range: [0, 100]}},
        series: [{}, {paths: () => null, points: {show: false}}],
        axes: [
          {
            ...style,
            size: 26,
            space: 84,
            incrs: tickSteps,
            grid: {stroke: () => colour('line'), width: 1},
            values: (_plot, ticks, _axis, _space, step) => tickTexts(ticks, step)
          },
          {
            ...style,
            show: Boolean(shares),
            size: 44,
            grid: {show: false},
            splits: [0, 25, 50, 75, 100],
            values: (_plot, ticks) => ticks.map((it) => `${it}%`)
          },
        ],
        hooks: {draw: [draw], setSelect: [select]},
      },
      [zoom.limits, [0, 0]], holder);
  zoom.plots.push(plot);

  const point = (event) => {
    const area = plot.over.getBoundingClientRect();
    const text = describe(event.clientX - area.left, event.clientY - area.top);
    if (text) {
      showTip(text, event);
    } else {
      hideTip();
    }
  };
  plot.over.addEventListener('pointermove', point);
  plot.over.addEventListener('pointerdown', point);
  new ResizeObserver(() => {
    if (holder.clientWidth !== plot.width) requestAnimationFrame(() => plot.setSize(size()));
  }).observe(holder);
  document.addEventListener('theme', () => plot.redraw(false, true));
}
