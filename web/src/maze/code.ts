// Endpoints that code sets beside a list, as in `start = (1, 3)`. The server refuses them, as they
// may mean row 1 or row 3. Once the viewer says which, the page places them.

import { Refusal } from "../api/problem.ts";
import { cellAt } from "./board.ts";
import { fromText, type Legend, type Source } from "./sources.ts";

const ASSIGNMENT =
  /["']?(?<![a-z])(start|goals?|end|exit|finish|target)["']?\s*[=:]\s*([([{][\d\s,()[\]{}]*\d[\s,]*[)\]}](?:[\s,]*\])?)/gi;

export function setsEndpoints(text: string): boolean {
  return text.search(ASSIGNMENT) >= 0;
}

export function fromCode(name: string, text: string, rowFirst: boolean, read?: Legend): Source {
  return async (signal) => {
    let board = await fromText(name, text.replace(ASSIGNMENT, ""), read)(signal);
    for (const [, endpoint, value] of text.matchAll(ASSIGNMENT)) {
      const cells = Array.from(value.matchAll(/(\d+)[\s,]+(\d+)/g), ([, first, second]) => {
        const [row, col] = rowFirst ? [first, second] : [second, first];
        const cell = cellAt(board, Number(row), Number(col));
        if (cell !== undefined) return cell;
        const detail = `Row ${row}, column ${col} is outside the maze, counting from 0.`;
        throw new Refusal(`"${endpoint}" does not fit`, detail, "ENDPOINT_IN_CODE");
      });
      board = /start/i.test(endpoint) ? { ...board, start: cells[0] } : { ...board, goals: cells };
    }
    return board;
  };
}
