// A maze and its settings as the fragment of a link, which browsers send to no server. The maze is
// a `Grid` message, deflated, in URL-safe base64; or, for a live one, its stored name.

import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { Refusal } from "../api/problem.ts";
import { formatCount } from "../format.ts";
import { type Grid, GridSchema } from "../gen/labyrinth/v1/maze_pb.ts";
import { type Board, toGrid } from "../maze/board.ts";
import { parsed, type Source, stored, withPicture } from "../maze/sources.ts";
import {
  ALGORITHMS,
  DEFAULT_SETTINGS,
  isKeyOf,
  MAX_COMPARED,
  parseSetting,
  type Settings,
} from "../settings.ts";

/** Mail and chat pass links of this length on. It also bounds what a link inflates to: 6 MB. */
const MAX_MAZE_CHARACTERS = 8000;
const MAX_KEPT_PICTURE_BYTES = 1 << 20;

export interface Work {
  readonly source: Source;
  readonly settings: Settings;
}

export async function writeLink(board: Board, settings: Settings): Promise<string> {
  const fields = await describe(board, settings);
  const length = fields.get("maze")?.length ?? 0;
  if (length > MAX_MAZE_CHARACTERS) {
    throw new Refusal(
      "Too large",
      `This maze is too large for a link: it takes ${formatCount(length, "character")}, and ` +
        `${formatCount(MAX_MAZE_CHARACTERS, "character")} fit. Save it, and share it then.`,
    );
  }
  return `${location.origin}${location.pathname}#${fields}`;
}

export function readLink(fragment: string): Work {
  const fields = new URLSearchParams(fragment);
  if ((fields.get("maze")?.length ?? 0) > MAX_MAZE_CHARACTERS) fields.delete("maze");
  return readWork(`${fields}`);
}

/** As a link's fragment, but of any length, and with the picture. */
export async function writeWork(board: Board, settings: Settings): Promise<string> {
  const fields = await describe(board, settings);
  const picture = board.picture?.bytes;
  if (picture && picture.length <= MAX_KEPT_PICTURE_BYTES && !board.isEdited) {
    fields.set("picture", base64Encode(picture, "url"));
  }
  return `${fields}`;
}

/** A setting that is unknown takes its default. */
export function readWork(text: string): Work {
  const fields = new URLSearchParams(text);
  let settings = DEFAULT_SETTINGS;
  for (const field of fields) settings = { ...settings, ...parseSetting(settings, ...field) };
  const algorithms = fields.getAll("algorithm").filter((name) => isKeyOf(ALGORITHMS, name));
  if (algorithms.length > 0) {
    settings = { ...settings, algorithms: algorithms.slice(0, MAX_COMPARED) };
  }
  return { source: (signal) => boardOf(fields, signal), settings };
}

/** The maze comes last, so that a link that is cut anywhere lacks it. */
async function describe(board: Board, settings: Settings): Promise<URLSearchParams> {
  const fields = new URLSearchParams({ name: board.name });
  for (const [name, value] of Object.entries(settings)) {
    const isUsual = isKeyOf(DEFAULT_SETTINGS, name) && value === DEFAULT_SETTINGS[name];
    if (typeof value !== "object" && !isUsual) fields.set(name, String(value));
  }
  for (const algorithm of settings.algorithms) fields.append("algorithm", algorithm);
  for (const factor of settings.terrainCosts) fields.append("terrainCosts", factor.join("="));
  const list = (name: string, cells: readonly number[]): void => {
    if (cells.length > 0) fields.set(name, cells.join("."));
  };
  list("stops", board.stops);
  list(
    "agents",
    board.agents.flatMap(({ start, goal }) => [start, goal]),
  );
  if (board.isEdited) fields.set("edited", "1");
  if (board.stored) fields.set("stored", board.stored.name);
  if (board.stored?.isLive) {
    if (board.hasOwnEndpoints) {
      list("start", board.start === undefined ? [] : [board.start]);
      list("goals", board.goals);
    }
    fields.set("extent", `${board.height}x${board.width}`);
    fields.set("live", "1");
  } else {
    if (board.stored) fields.set("version", String(board.stored.version));
    const grid = toBinary(GridSchema, toGrid(board));
    fields.set("maze", base64Encode(await pipe(grid, new CompressionStream("deflate")), "url"));
  }
  return fields;
}

async function boardOf(fields: URLSearchParams, signal: AbortSignal): Promise<Board> {
  const name = fields.get("stored") ?? "";
  if (fields.get("live") === "1") {
    const board = await stored(name)(signal);
    const isAsItWas = fields.get("extent") === `${board.height}x${board.width}`;
    return isAsItWas ? withMarkers(board, fields) : board;
  }
  // The server checks the grid, as it does any other maze.
  const source = { case: "grid", value: await unpack(fields.get("maze") ?? "") } as const;
  const version = fields.get("version")?.match(/^\d{1,18}$/)?.[0];
  const board = {
    ...withMarkers(await parsed(fields.get("name") || "Shared maze", { source })(signal), fields),
    isEdited: fields.has("edited"),
    stored: name && version ? { name, version: BigInt(version), isLive: false } : undefined,
  };
  const picture = fields.get("picture");
  return picture ? withPicture(board, base64Decode(picture)) : board;
}

function withMarkers(board: Board, fields: URLSearchParams): Board {
  const [start, goals, stops, ends] = ["start", "goals", "stops", "agents"].map((name) =>
    (fields.get(name)?.match(/\d+/g) ?? []).map(Number).filter((cell) => cell < board.cells.length),
  );
  const agents = Array.from({ length: ends.length >> 1 }, (_, at) => ({
    start: ends[2 * at],
    goal: ends[2 * at + 1],
  }));
  const hasOwnEndpoints = start.length + goals.length > 0;
  return {
    ...board,
    stops,
    agents,
    ...(hasOwnEndpoints && { start: start[0], goals, hasOwnEndpoints }),
  };
}

async function unpack(maze: string): Promise<Grid> {
  try {
    const bytes = await pipe(base64Decode(maze), new DecompressionStream("deflate"));
    if (bytes.length > 0) return fromBinary(GridSchema, bytes);
  } catch {
    // However it fails, the viewer can do only one thing about it.
  }
  throw new Refusal("This link is damaged", "Ask for it again, and copy all of it.");
}

async function pipe(
  bytes: Uint8Array<ArrayBuffer>,
  through: CompressionStream | DecompressionStream,
): Promise<Uint8Array> {
  const stream = new Blob([bytes]).stream().pipeThrough(through);
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
