// A link that restores a maze and its settings. All of it is in the fragment, which browsers
// send to no server. The maze is a `Grid` message, deflated, in URL-safe base64.

import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { Refusal } from "../api/problem.ts";
import { formatCount } from "../format.ts";
import { type Grid, GridSchema } from "../gen/labyrinth/v1/maze_pb.ts";
import { type Board, toGrid } from "../maze/board.ts";
import { parsed, type Source } from "../maze/sources.ts";
import {
  ALGORITHMS,
  DEFAULT_SETTINGS,
  DIAGONALS,
  isKeyOf,
  MAX_COMPARED,
  type Settings,
} from "../trace/settings.ts";
import { NUMBERS, type NumbersName } from "../view/numbers.ts";

/** Mail and chat pass links of this length on. It also bounds what a link inflates to: 6 MB. */
const MAX_MAZE_CHARACTERS = 8000;

export interface Link {
  readonly source: Source;
  readonly settings: Settings;
  readonly numbers: NumbersName;
}

export async function writeLink(
  board: Board,
  { algorithms, diagonal, nearest }: Settings,
  numbers: NumbersName,
): Promise<string> {
  const grid = toBinary(GridSchema, toGrid(board));
  const maze = base64Encode(await pipe(grid, new CompressionStream("deflate")), "url");
  if (maze.length > MAX_MAZE_CHARACTERS) {
    throw new Refusal(
      "Too large",
      `This maze is too large for a link: it takes ${formatCount(maze.length, "character")}, ` +
        `and ${formatCount(MAX_MAZE_CHARACTERS, "character")} fit. Share its file, or store it.`,
    );
  }
  const fields = new URLSearchParams({ name: board.name, diagonal, numbers });
  for (const algorithm of algorithms) fields.append("algorithm", algorithm);
  if (nearest) fields.set("nearest", "1");
  fields.set("maze", maze);
  return `${location.origin}${location.pathname}#${fields}`;
}

/** What a fragment holds, if it holds a maze. A setting that is unknown takes its default. */
export function readLink(fragment: string): Link | undefined {
  const fields = new URLSearchParams(fragment.slice(1));
  const maze = fields.get("maze");
  if (maze === null) return undefined;
  const algorithms = fields.getAll("algorithm").filter((name) => isKeyOf(ALGORITHMS, name));
  const [diagonal, numbers] = ["diagonal", "numbers"].map((key) => fields.get(key) ?? "");
  return {
    // The server checks the grid, as it does any other maze.
    source: async (signal) => {
      const source = { case: "grid", value: await unpack(maze) } as const;
      return parsed(fields.get("name") || "Shared maze", { source })(signal);
    },
    settings: {
      algorithms: algorithms.length
        ? algorithms.slice(0, MAX_COMPARED)
        : DEFAULT_SETTINGS.algorithms,
      diagonal: isKeyOf(DIAGONALS, diagonal) ? diagonal : DEFAULT_SETTINGS.diagonal,
      nearest: fields.get("nearest") === "1",
    },
    numbers: isKeyOf(NUMBERS, numbers) ? numbers : "entry-cost",
  };
}

async function unpack(maze: string): Promise<Grid> {
  const damaged = new Refusal("This link is damaged", "Ask for it again, and copy all of it.");
  if (maze.length > MAX_MAZE_CHARACTERS) throw damaged;
  try {
    const bytes = await pipe(base64Decode(maze), new DecompressionStream("deflate"));
    return fromBinary(GridSchema, bytes);
  } catch {
    throw damaged;
  }
}

async function pipe(
  bytes: Uint8Array<ArrayBuffer>,
  through: CompressionStream | DecompressionStream,
): Promise<Uint8Array> {
  const stream = new Blob([bytes]).stream().pipeThrough(through);
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
