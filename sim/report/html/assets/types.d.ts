// The data that page.cpp and timeline_data.cpp write. Times are in seconds unless they are said to be in ticks.

type Unit = "plain" | "seconds" | "bytes";
type Tone = "" | "best" | "failed";
type Cell = [text: string, number?: number];

interface Axis { title: string; unit: Unit; log: boolean }
interface Point { x: number; y: number; label?: string }
interface Series { name: string; mark: "line" | "points" | "steps" | "guide" | "ring"; points: Point[] }
interface Plot { title: string; x: Axis; y: Axis; diagonal: boolean; series: Series[] }
interface Bars { unit: Unit; parts: string[]; capacity: number; bars: { name: string; amounts: number[]; tone: Tone }[] }
interface Table { columns: string[]; rows: Cell[][]; tones: Tone[] }
interface Figure { name: string; value: string; note: string }

// In ticks. The micro-batch is -1 where there is none.
type Stretch = [start: number, end: number, activity: number, microBatch: number];
interface GanttRow { name: string; idle: number; stretches: Stretch[] }
interface Gantt { tick: number; ticks: number; length: number; rows: GanttRow[] }

interface Section {
  heading: string;
  paragraph: string;
  figures: Figure[];
  timeline: Timeline | null;
  gantt: Gantt;
  bars: Bars;
  plots: Plot[];
  table: Table;
  listing: string;
}

interface Side { label: string; makespan: number; streams: string[] }

// All but the category index Timeline.texts.
type Kernel = [category: number, kind: number, shape: number, work: number, bound: number, estimator: number];

// In ticks. `backward` is 0 or 1.
type LayerTimes = [layer: number, microBatch: number, backward: number, start: number, end: number];

// One side on one rank: an entry in each column for each operator or launch, in the order of their starts.
interface Columns {
  prefix: number[]; // these two index Timeline.texts
  name: number[];
  kernel: number[];
  stream: number[];
  advance: number[]; // ticks since the start before it
  length: number[]; // ticks
  extra: number[]; // ticks beyond its time alone
  late: number[]; // ticks spent waiting for other ranks
  critical: number[];
  cause: number[]; // how many entries back the operator is whose end released it; 0 for none
  // These two are not columns.
  hostWaits: number[]; // an advance and a length for each
  layers: LayerTimes[];
}

interface Timeline {
  tick: number;
  first: number; // the rank to show at first
  repeat: string; // what a layer is called
  sides: Side[];
  ranks: { name: string; tracks: Columns[] }[];
  texts: string[];
  kernels: Kernel[];
}

// Debian's package of Chart.js has no types.
declare const Chart: new (canvas: HTMLCanvasElement, configuration: object) => { destroy(): void };
