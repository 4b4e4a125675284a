/* global Zoom, addChart, colour, fillFor, element, duration, exact, key, stackOrder */
/* exported drawTimelines */

const titleHeight = 17;
const barHeight = 20;
const queuedHeight = 5;
const mostQueuedRows = 6;

function grouped(items, name) {
  const numbers = [...new Set(items.map((it) => it[name]))].sort((a, b) => a - b);
  return numbers.map((number) => [number, items.filter((it) => it[name] === number)]);
}

/** Gives each box the first row that is free, and returns how many rows that takes. */
function spread(boxes, top, pitch, mostRows) {
  const ends = [];
  for (const box of boxes.sort((a, b) => a.start - b.start)) {
    let row = ends.findIndex((end) => end <= box.start);
    if (row < 0) row = ends.length < mostRows ? ends.length : ends.indexOf(Math.min(...ends));
    ends[row] = Math.max(ends[row] ?? -Infinity, box.end);
    box.top = top + row * pitch;
  }
  return ends.length;
}

function box(ink, label, what, start, end, height = barHeight) {
  return {
    ink,
    label,
    start,
    end,
    height,
    tip: `${what}\n${duration(end - start)} (${exact(end - start)})`
  };
}

function callBox(call) {
  const name =
      call.command && call.command !== call.name ? `${call.name}: ${call.command}` : call.name;
  const what = call.count > 1 ? `${name}, ${call.count} calls in a row` : name;
  return box(call.role === 'wait' ? 'wait' : 'call', name, what, call.start_ns, call.end_ns);
}

function sliceBox(slice) {
  const name = slice.class ?? 'not timed';
  return box(slice.class ?? 'untimed', name, name, slice.start_ns, slice.end_ns);
}

function commandBox(it) {
  const works = it.type !== 'marker' && it.type !== 'other';
  const ink = it.type === 'kernel' ? 'kernel' : works ? 'transfer' : 'call';
  return box(ink, it.name, `${it.name} (${it.type}), START to END`, it.start_ns, it.end_ns);
}

function queuedBox(it) {
  return box('queued', '', `${it.name}, QUEUED to START`, it.queued_ns, it.start_ns, queuedHeight);
}

/** Threads, the ledger and queues, from the top down. */
function layOut(excerpt) {
  const titles = [];
  const boxes = [];
  let top = 0;
  const addRows = (items, pitch, mostRows) => {
    top += pitch * spread(items, top, pitch, mostRows);
    boxes.push(...items);
  };
  const addLane = (title, items) => {
    titles.push({title, top});
    top += titleHeight;
    addRows(items, barHeight + 2, 8);
  };
  for (const [thread, calls] of grouped(excerpt.calls, 'thread'))
    addLane(`host thread ${thread}`, calls.map(callBox));
  const slices = excerpt.slices.map(sliceBox);
  addLane('ledger', slices);
  const deviceTop = top;
  for (const [queue, commands] of grouped(excerpt.commands, 'queue')) {
    addLane(`device queue ${queue}`, commands.map(commandBox));
    addRows(
        commands.filter((it) => it.queued_ns !== null).map(queuedBox), queuedHeight + 1,
        mostQueuedRows);
  }
  const gaps = slices.filter((it) => it.ink !== 'kernel' && it.ink !== 'transfer');
  return {titles, boxes, gaps, deviceTop, height: top + 3};
}

function paintBox(context, it, fill, labelColour) {
  context.fillStyle = fill;
  if (it.ink === 'queued') {
    context.fillRect(it.left, it.top + 2, it.width, 1.5);
    context.fillRect(it.left, it.top, 1.5, it.height);
    return;
  }
  context.fillRect(it.left, it.top, it.width > 4 ? it.width - 1 : it.width, it.height);
  const left = Math.max(it.left, 0) + 4;
  if (context.measureText(it.label).width > it.left + it.width - left - 3) return;
  context.fillStyle = labelColour;
  context.fillText(it.label, left, it.top + it.height / 2 + 1);
}

function addTimeline(holder, excerpt, zoom) {
  const {titles, boxes, gaps, deviceTop, height} = layOut(excerpt);
  const paint = (context, x, width) => {
    const inks = new Map([...new Set(boxes.map((it) => it.ink))].map(
        (ink) => [ink, [fillFor(context, ink), colour(`on-${ink}`)]]));
    for (const it of boxes) {
      it.left = Math.max(x(it.start - excerpt.start_ns), -10);
      const right = Math.min(x(it.end - excerpt.start_ns), width + 10);
      it.width = right < it.left ? 0 : Math.max(right - it.left, 0.75);
    }
    context.globalAlpha = 0.22;
    for (const it of gaps) {
      context.fillStyle = inks.get(it.ink)[0];
      context.fillRect(it.left, deviceTop - 2, it.width, height - deviceTop + 2);
    }
    context.globalAlpha = 1;
    for (const it of boxes) {
      if (it.width > 0) paintBox(context, it, ...inks.get(it.ink));
    }
    context.fillStyle = colour('muted');
    for (const {title, top} of titles) context.fillText(title, 2, top + titleHeight / 2);
  };
  // The narrowest box within reach, or else one a pixel wide could not be pointed at.
  const describe = (left, top) =>
      boxes
          .filter(
              (it) => it.width > 0 && top >= it.top - 1 && top <= it.top + it.height &&
                  left >= it.left - 2 && left <= it.left + it.width + 2)
          .sort((a, b) => a.width - b.width)[0]
          ?.tip;
  addChart(holder, zoom, {height, paint, describe});
}

function zoomOver(excerpts) {
  return new Zoom(
      Math.min(...excerpts.map((it) => it.slices[0].start_ns - it.start_ns)),
      Math.max(...excerpts.map((it) => it.slices.at(-1).end_ns - it.start_ns)), 50);
}

function drawTimelines(figure, {shared_span_ns: sharedSpan, rows}) {
  const captions = figure.querySelectorAll('.caption');
  // On a shared scale each begins where its drawing does.
  if (sharedSpan) rows = rows.map((it) => ({...it, start_ns: it.slices[0].start_ns}));
  const shared = sharedSpan ? zoomOver(rows) : null;
  if (shared) {
    shared.show(0, sharedSpan);
    captions[0].before(shared.controls);
  }
  rows.forEach((excerpt, i) => {
    const zoom = shared ?? zoomOver([excerpt]);
    const holder = element('div', 'chart');
    captions[i].after(...(shared ? [] : [zoom.controls]), holder);
    addTimeline(holder, excerpt, zoom);
  });
  const seen =
      new Map(rows.flatMap((it) => it.slices.map(sliceBox)).map((it) => [it.ink, it.label]));
  const inks = [...stackOrder, 'untimed'].filter((ink) => seen.has(ink));
  figure.append(
      key([...inks.map((ink) => [ink, seen.get(ink)]), ['call', 'a call'], ['wait', 'a wait']]));
}
