// The choices that shape a search, and their names on the page and in links.

import { Algorithm, Diagonal } from "../gen/labyrinth/v1/query_pb.ts";

export const MAX_COMPARED = 4;

/** In the order that "Compare" offers them. */
export const ALGORITHMS = {
  bfs: { wire: Algorithm.BFS, label: "Breadth-first" },
  astar: { wire: Algorithm.ASTAR, label: "A*" },
  dfs: { wire: Algorithm.DFS, label: "Depth-first" },
  greedy: { wire: Algorithm.GREEDY, label: "Greedy best-first" },
  dijkstra: { wire: Algorithm.DIJKSTRA, label: "Dijkstra" },
  "bidirectional-bfs": { wire: Algorithm.BIDIRECTIONAL_BFS, label: "Bidirectional BFS" },
  jps: { wire: Algorithm.JPS, label: "Jump point search" },
} as const;

export const DIAGONALS = {
  never: { wire: Diagonal.NEVER, label: "Never" },
  "both-sides-open": { wire: Diagonal.BOTH_SIDES_OPEN, label: "Both sides open" },
  "one-side-open": { wire: Diagonal.ONE_SIDE_OPEN, label: "One side open" },
  always: { wire: Diagonal.ALWAYS, label: "Always" },
} as const;

export type AlgorithmName = keyof typeof ALGORITHMS;
export type DiagonalName = keyof typeof DIAGONALS;

export interface Settings {
  /** One for each pane. */
  readonly algorithms: readonly AlgorithmName[];
  readonly diagonal: DiagonalName;
  readonly nearest: boolean;
}

export const DEFAULT_SETTINGS: Settings = {
  algorithms: ["bfs"],
  diagonal: "never",
  nearest: false,
};

export function isKeyOf<Table extends object>(
  table: Table,
  key: string,
): key is keyof Table & string {
  return Object.hasOwn(table, key);
}
