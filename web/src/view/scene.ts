import type { Solution } from "../gen/labyrinth/v1/query_pb.ts";
import type { Board } from "../maze/board.ts";
import type { Trace } from "../trace/trace.ts";
import type { Viewport } from "./camera.ts";
import type { NumbersName } from "./numbers.ts";
import type { Palette } from "./palette.ts";

/** Everything that one frame of one pane depends on. */
export interface Scene {
  readonly board: Board;
  readonly trace: Trace | undefined;
  /** The visits to show. */
  readonly moment: number;
  /** Absent until playback reaches it. */
  readonly solution: Solution | undefined;
  readonly selected: number | undefined;
  readonly numbers: NumbersName;
  readonly viewport: Viewport;
  readonly palette: Palette;
}
