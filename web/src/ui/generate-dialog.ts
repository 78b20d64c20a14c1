import { Style } from "../gen/labyrinth/v1/maze_service_pb.ts";
import { generated } from "../maze/sources.ts";
import type { Session } from "../session.ts";
import { button, choice } from "./dom.ts";
import { MazeDialog } from "./maze-dialog.ts";

const STYLES = {
  loops: { wire: Style.LOOPS, label: "Loops" },
  corridors: { wire: Style.CORRIDORS, label: "Corridors" },
  uniform: { wire: Style.UNIFORM, label: "Uniform" },
  rooms: { wire: Style.ROOMS, label: "Rooms" },
  scattered: { wire: Style.SCATTERED, label: "Scattered" },
  puzzle: { wire: Style.PUZZLE, label: "Puzzle" },
} as const;

export function mountGenerateDialog(session: Session): void {
  const dialog = new MazeDialog(session, "#generate-dialog");
  const [height, width, density, seed] = ["height", "width", "density", "seed"].map((name) =>
    dialog.input(name),
  );
  let style: keyof typeof STYLES = "loops";
  const choose = (name: typeof style): void => {
    style = name;
    height.disabled = width.disabled = name === "puzzle";
    density.disabled = name !== "loops" && name !== "scattered";
  };
  choice("select", STYLES, choose, dialog.form);

  const given = (input: HTMLInputElement): number | undefined =>
    input.disabled || input.value === "" ? undefined : input.valueAsNumber;
  button("#generate", () => dialog.show());
  dialog.onSubmit(() =>
    generated(STYLES[style].label, {
      style: STYLES[style].wire,
      height: given(height),
      width: given(width),
      density: given(density),
      seed: seed.value ? BigInt.asUintN(64, BigInt(seed.value)) : undefined,
    }),
  );
}
