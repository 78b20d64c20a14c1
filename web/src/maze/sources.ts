// Where boards come from. The server reads and makes every maze.

import type { MessageInitShape } from "@bufbuild/protobuf";
import { mazes } from "../api/client.ts";
import { Refusal } from "../api/problem.ts";
import type { MazeSchema, ReadOptionsSchema } from "../gen/labyrinth/v1/maze_pb.ts";
import type { GenerateMazeRequestSchema } from "../gen/labyrinth/v1/maze_service_pb.ts";
import { type Board, toBoard } from "./board.ts";

export type Source = (signal: AbortSignal) => Promise<Board>;
export type Legend = MessageInitShape<typeof ReadOptionsSchema>;

/** Well past the server's default limit on a request, and short of exhausting the tab. */
const MAX_FILE_MIB = 256;

const PUZZLE = `
[[1,1,1,1,1,1,1,1,1,1,1,1],
 [1,0,0,0,0,0,0,0,0,0,0,1],
 [1,0,1,1,1,1,1,1,0,1,1,1],
 [1,0,1,0,0,0,0,0,0,0,0,1],
 [1,0,1,0,1,1,1,1,1,1,0,1],
 [1,0,1,0,1,0,0,0,0,0,0,1],
 [1,0,0,0,1,1,0,1,1,1,0,1],
 [1,0,1,0,0,0,0,1,0,1,1,1],
 [1,0,1,1,0,1,0,0,0,0,0,1],
 [1,0,1,0,0,1,1,1,1,1,0,1],
 [1,0,0,0,1,1,0,0,0,0,0,1],
 [1,1,1,1,1,1,1,1,1,1,1,1]]`;

export function parsed(name: string, maze: MessageInitShape<typeof MazeSchema>): Source {
  return async (signal) => toBoard(name, await mazes.parseMaze({ maze }, { signal }));
}

export const puzzle: Source = parsed("The puzzle", { source: { case: "text", value: PUZZLE } });

export function fromText(text: string, read?: Legend): Source {
  return parsed("Pasted maze", { source: { case: "text", value: text }, read });
}

export function fromFile(file: File, read?: Legend): Source {
  return async (signal) => {
    if (file.size > MAX_FILE_MIB << 20) {
      const detail = `${file.name} is over ${MAX_FILE_MIB} MiB; give it to "labyrinth solve".`;
      throw new Refusal("Too large for the page", detail);
    }
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Refusal("The file cannot be read", `${file.name} is a folder, or has gone.`);
    });
    const source = { case: "file", value: new Uint8Array(bytes) } as const;
    return parsed(file.name, { source, read })(signal);
  };
}

/** A copy of a stored maze. `ParseMaze` also finds its endpoints, which `GetMaze` does not. */
export function stored(name: string): Source {
  return parsed(name, { source: { case: "stored", value: { name } } });
}

export function generated(
  label: string,
  request: MessageInitShape<typeof GenerateMazeRequestSchema>,
): Source {
  return async (signal) => {
    const reply = await mazes.generateMaze(request, { signal });
    return toBoard(`${label}, seed ${reply.seed}`, reply);
  };
}
