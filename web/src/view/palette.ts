// The canvas's colours. Blue against yellow and orange, and steps in lightness, survive each
// kind of colour blindness; the endpoints differ by shape and letter too.

export interface Palette {
  readonly paper: string;
  readonly floor: string;
  readonly wall: string;
  /** What the dearest cells are tinted with. */
  readonly costly: string;
  /** From the first visit to the last. */
  readonly visited: readonly [string, string, string];
  readonly frontier: string;
  readonly route: string;
  /** The edge that sets lines and markers off from any cell. */
  readonly casing: string;
  readonly ink: string;
  /** Lines and numbers on visited cells, which are light in both themes. */
  readonly inkOnVisited: string;
}

export const LIGHT: Palette = {
  paper: "#ffffff",
  floor: "#f3f4f8",
  wall: "#252c44",
  costly: "#6b5a48",
  visited: ["#9de2d8", "#72bbee", "#828af0"],
  frontier: "#ffdb70",
  route: "#dd3f0c",
  casing: "#ffffff",
  ink: "#171c2e",
  inkOnVisited: "#171c2e",
};

export const DARK: Palette = {
  paper: "#161a27",
  floor: "#363e57",
  wall: "#080a11",
  costly: "#8a6a45",
  visited: ["#8fdccb", "#58a9dd", "#6b74e0"],
  frontier: "#f5d97f",
  route: "#ff7a45",
  casing: "#0d1019",
  ink: "#f2f4fb",
  inkOnVisited: "#0d1019",
};
