// The mazes that open in one click, each with the settings that show it off.

import { DEFAULT_SETTINGS, type Settings } from "../settings.ts";
import { type Board, offsetOf } from "./board.ts";
import { seeded, shuffled } from "./random.ts";
import { roundMaze } from "./round-maze.ts";
import { fromFiles, fromText, type Source } from "./sources.ts";

export interface Example {
  readonly label: string;
  readonly hint: string;
  readonly source: Source;
  readonly settings: Partial<Settings>;
}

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

const VALLEY = `
TTTTTT........~~~....TTTTTT#########
TTTT..........~~~.....TTTT.#.......#
TT....###.....~~~~.....TT..#.....G.#
T.....###......~~~.........#.......#
......###......~~~.........#..###..#
..........=============....#..#....#
.........==....~~~....=....#..#....#
...TT....=.....~~~~...=....#..#....#
..TTTT...=......~~~...==...#.......#
..TTTTT..=......~~~~...=...####v####
...TTTT..=.......~~~...=.......=....
....TT...=..,,...~~~...=========....
.........=.,,,,..~~~~.........=...TT
....======.,,,,,..~~~~....##..=..TTT
....=.......,,,,,,~~~~~..###..=..TTT
..S==........,,,,~~~~~~~..##..=.TTTT
..............,,~~~~~~~~~.....=.TTTT
TT.....TT......~~~~~~~~~~~....=TTTTT`;

const TERRAINS: Record<string, string> = { T: "forest", "~": "water", "=": "road", ",": "swamp" };

const valley: Source = async (signal) => {
  const legend = { terrain: Object.keys(TERRAINS), arrows: true };
  const board = await fromText("The valley", VALLEY, legend)(signal);
  const [source, target] = [
    offsetOf(board, { row: 15, col: 30 }),
    offsetOf(board, { row: 7, col: 33 }),
  ];
  return {
    ...board,
    terrainNames: board.terrainNames.map((symbol) => TERRAINS[symbol] ?? symbol),
    links: [{ source, target, cost: 1 }],
  };
};

const AISLE = ".".repeat(34);
const SHELVES = `...${"######.".repeat(4)}...`;
const WAREHOUSE = `${AISLE}\n${`${AISLE}\n${SHELVES}\n${SHELVES}\n`.repeat(5)}${AISLE}\n${AISLE}`;

/** The warehouse, with markers placed on its open cells in a random order. */
function warehouse(name: string, place: (cells: number[], board: Board) => Partial<Board>): Source {
  return async (signal) => {
    const board = await fromText(name, WAREHOUSE)(signal);
    const open = [...board.cells.keys()].filter((cell) => !board.cells[cell]);
    return { ...board, ...place(shuffled(open, seeded(7)), board) };
  };
}

const { algorithms: _, numbers: __, ...USUAL } = DEFAULT_SETTINGS;
/** A comparison stays when the puzzle is opened, and makes way for the others. */
const ALONE = { ...USUAL, algorithms: DEFAULT_SETTINGS.algorithms };

export const EXAMPLES = {
  puzzle: {
    label: "Puzzle",
    hint: "The Open Labyrinth puzzle",
    source: fromText("The puzzle", PUZZLE),
    settings: USUAL,
  },
  game: {
    label: "Game",
    hint: "Terrain, a one-way gate, a link and a smooth route",
    source: valley,
    settings: {
      ...ALONE,
      diagonal: "both-sides-open",
      smooth: true,
      showVisits: false,
      terrainCosts: new Map(Object.entries({ forest: 3, water: 0, road: 0.8, swamp: 5 })),
    },
  },
  picture: {
    label: "Picture",
    hint: "A route over a picture of a maze",
    source: async (signal) => fromFiles([new File([await roundMaze(5)], "A round maze")])(signal),
    settings: { ...ALONE, diagonal: "both-sides-open", smooth: true, radius: 7, showVisits: false },
  },
  errands: {
    label: "Errands",
    hint: "The cheapest tour of twelve shelves",
    source: warehouse("Errands", (cells, board) => ({
      stops: cells.filter((cell) => board.cells[cell + board.width]).slice(0, 12),
    })),
    settings: { ...ALONE, mode: "tour", tourEnd: "first-stop" },
  },
  warehouse: {
    label: "Warehouse",
    hint: "Forty robots that never collide",
    source: warehouse("The warehouse", (cells) => ({
      agents: cells.slice(0, 40).map((start, at) => ({ start, goal: cells[40 + at] })),
    })),
    settings: { ...ALONE, mode: "fleet" },
  },
} as const satisfies Record<string, Example>;
