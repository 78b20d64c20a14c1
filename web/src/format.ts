// How numbers and routes are written on the page.

import { colOf, rowOf, type Size } from "./maze/board.ts";

const decimals = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const extremes = new Intl.NumberFormat("en", { notation: "scientific" });

export function formatNumber(value: number): string {
  const isExtreme = value !== 0 && (value < 0.01 || value >= 1e12);
  return (isExtreme ? extremes : decimals).format(value);
}

export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Spells the way through cells that lie on straight lines, as the server spells a route. */
export function spell(size: Size, cells: readonly number[], maxLetters: number): string {
  let letters = "";
  for (let i = 1; i < cells.length && letters.length <= maxLetters; i++) {
    const down = rowOf(size, cells[i]) - rowOf(size, cells[i - 1]);
    const across = colOf(size, cells[i]) - colOf(size, cells[i - 1]);
    const move = ["N", "", "S"][Math.sign(down) + 1] + ["W", "", "E"][Math.sign(across) + 1];
    const steps = Math.max(Math.abs(down), Math.abs(across));
    letters += (move.length > 1 ? `(${move})` : move).repeat(steps);
  }
  return shorten(letters, maxLetters);
}

export function shorten(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
}
