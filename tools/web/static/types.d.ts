// What the server sends. Times are seconds.

type Bar = [start: number, end: number, seq: number, state: string | null, note: string];
type Mark = [time: number, seq: number, count: number];
type Corner = [time: number, share: number];

interface Layer {
  bars?: Bar[];
  windows?: Bar[];
  marks?: Record<string, Mark[]>;
  curves?: Record<string, Corner[]>;
}

interface LaneName {
  entity: string;
  machine: string | null;
  number: number;
}

interface Lane extends LaneName {
  kind: string;
  layers: Layer[];
}

interface Lanes {
  total: number;
  first: number;
  lanes: Lane[];
}

interface Entry {
  fields: { seq: number; t: number; type: string; entity: string | null; cause: number | null };
  text: string;
  mark: string | null;
}

interface Explanation {
  entry: Entry;
  causes: Entry[];
  effects: Entry[];
  verdict: string | null;
}

interface Listing {
  id: string;
  status: string;
  game?: string;
  created?: string;
  duration?: number;
  parent?: string | null;
}

interface Status {
  id: string;
  duration: number;
  entries: number;
  read: number;
  closed: boolean;
}

interface HudRow {
  kind: string;
  states: Record<string, string>;
  name?: string;
  health?: number;
  max_health?: number;
  score?: number;
  lanterns_free?: number;
  soul_power?: number;
  spirit_power?: number;
  prompt?: string | null;
  notification?: string | null;
  phase?: number;
  skill_name?: string | null;
  cast_progress?: number | null;
  staggered?: boolean;
  hitbox?: string | null;
  weak_points?: { part: string | null; multiplier: number }[];
  resources?: Record<string, number>;
  gauges?: Record<string, { name: string; max_value: number }>;
  light?: number;
  alpha?: number;
}

interface Diagram {
  states: string[];
  edges: [source: string, dest: string, triggers: string][];
  before: string | null;
  now: string | null;
}

interface Moment {
  hud: [string, HudRow][];
  more: number;
  diagram: Diagram | null;
}

interface Table {
  title: string;
  columns: string[];
  rows: string[][];
  more: number;
}

interface ChartBar {
  kind: string;
  label: string;
  start: number | null;
  end: number | null;
  path: string;
  findings: string[];
  fields: Record<string, unknown>;
  file: string | null;
  line: number | null;
  source: [number, string][];
}

interface Chart {
  key: string;
  duration: number;
  repeats_on: boolean;
  findings: string[];
  bars: ChartBar[];
}

interface SkillView {
  items: { key: string; section: string; id: string; name: string; flagged: boolean }[];
  findings: string[];
  chart: Chart | null;
}
