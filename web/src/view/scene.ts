import type { Board } from "../maze/board.ts";
import type { Way } from "../maze/routes.ts";
import type { Trace } from "../runs/trace.ts";
import type { Settings } from "../settings.ts";
import type { Viewport } from "./camera.ts";
import type { Palette } from "./palette.ts";

/** What a run has to show at some time, besides its trace. */
export interface Findings {
  readonly way?: Way;
  /** Whether to show the way to the latest visit. */
  readonly isProbing?: boolean;
  /** For each agent, its cell at each tick; and the tick to show. */
  readonly paths?: readonly (readonly number[])[];
  readonly time?: number;
  /** The places of the stops or the agents that have no route. */
  readonly stranded?: readonly number[];
}

/** Everything that one frame of one pane depends on. */
export interface Scene extends Findings {
  readonly board: Board;
  readonly settings: Settings;
  readonly trace: Trace | undefined;
  /** The visits to show. */
  readonly moment: number;
  readonly selected: number | undefined;
  readonly anchor: number | undefined;
  readonly viewport: Viewport;
  readonly palette: Palette;
}
