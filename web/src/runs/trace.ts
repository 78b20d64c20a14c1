// The record of one search, which can be read at any moment of its past.

import type { VisitBatch } from "../gen/labyrinth/v1/trace_pb.ts";
import type { Size } from "../maze/board.ts";

/** The most visits that the page keeps of one search. */
export const MAX_VISITS = 1_500_000;

/** A visit, or a cell joining the frontier. */
export interface Entry {
  readonly cell: number;
  /** The cell itself where a search sets out. */
  readonly parent: number;
  readonly cost: number;
  /** Absent for an algorithm that makes no estimates. */
  readonly estimate: number | undefined;
  /** From 1. Absent for a cell joining the frontier. */
  readonly visit: number | undefined;
}

/** A moment is a number of visits made. Entries are kept in columns: there may be millions. */
export class Trace {
  visits = 0;
  /** Whether visits were left out for passing `MAX_VISITS`. */
  truncated = false;
  /** For each cell, the number of its visit; 0 if it has none. */
  readonly visitOf: Int32Array;
  /** For each cell, 1 more than the moment when it first joined the frontier; 0 if it never did. */
  readonly joinOf: Int32Array;

  private length = 0;
  private hasEstimates = false;
  private cells = new Int32Array();
  private parents = new Int32Array();
  private costs = new Float64Array();
  private estimates = new Float64Array();
  /** For a cell joining the frontier again, by a cheaper way: the place of its join before. */
  private earlierJoins = new Int32Array();
  /** For each visit, its place in the columns. */
  private readonly placeOfVisit: Int32Array;
  /** For each cell, the place of its last join. */
  private readonly placeOfJoin: Int32Array;

  constructor(readonly size: Size) {
    const cells = size.height * size.width;
    this.visitOf = new Int32Array(cells);
    this.joinOf = new Int32Array(cells);
    this.placeOfJoin = new Int32Array(cells);
    this.placeOfVisit = new Int32Array(Math.min(cells, MAX_VISITS) + 1);
  }

  append(batch: Omit<VisitBatch, "$typeName">): void {
    const { rows, cols, parentRows, parentCols, costs, estimates, frontier } = batch;
    const { width } = this.size;
    this.reserve(this.length + rows.length);
    this.hasEstimates ||= estimates.length > 0;
    for (let i = 0; i < rows.length; i++) {
      const cell = rows[i] * width + cols[i];
      if (frontier[i]) {
        this.joinOf[cell] ||= this.visits + 1;
        this.earlierJoins[this.length] = this.placeOfJoin[cell];
        this.placeOfJoin[cell] = this.length;
      } else if (this.visits === MAX_VISITS) {
        this.truncated = true;
        return;
      } else {
        this.visitOf[cell] = ++this.visits;
        this.placeOfVisit[this.visits] = this.length;
      }
      this.cells[this.length] = cell;
      this.parents[this.length] = parentRows[i] * width + parentCols[i];
      this.costs[this.length] = costs[i];
      if (this.hasEstimates) this.estimates[this.length] = estimates[i];
      this.length++;
    }
  }

  /** The cell of a visit, counted from 1. */
  cellOfVisit(visit: number): number {
    return this.cells[this.placeOfVisit[visit]];
  }

  /** What the search knew of a cell at a moment, if it had met it. */
  entryOf(cell: number, moment: number): Entry | undefined {
    const visit = this.visitOf[cell];
    if (visit > 0 && visit <= moment) return this.entryAt(this.placeOfVisit[visit]);
    if (this.joinOf[cell] === 0 || this.joinOf[cell] - 1 > moment) return undefined;
    const end = moment < this.visits ? this.placeOfVisit[moment + 1] : this.length;
    let place = this.placeOfJoin[cell];
    while (place >= end) place = this.earlierJoins[place];
    return this.entryAt(place);
  }

  /** The cells from an entry's own back to where its search set out. */
  wayBack({ cell, parent }: Entry): number[] {
    const way = [cell];
    for (let next = parent; next !== way[way.length - 1]; ) {
      way.push(next);
      if (this.visitOf[next] > 0) next = this.parents[this.placeOfVisit[this.visitOf[next]]];
    }
    return way;
  }

  *entries(): Generator<Entry> {
    for (let place = 0; place < this.length; place++) yield this.entryAt(place);
  }

  private entryAt(place: number): Entry {
    const cell = this.cells[place];
    const visit = this.visitOf[cell];
    return {
      cell,
      parent: this.parents[place],
      cost: this.costs[place],
      estimate: this.hasEstimates ? this.estimates[place] : undefined,
      visit: visit > 0 && this.placeOfVisit[visit] === place ? visit : undefined,
    };
  }

  private reserve(length: number): void {
    if (length <= this.cells.length) return;
    // A join and a visit for each cell is usually enough, and pages left untouched cost nothing.
    const capacity = Math.max(length, 2 * this.cells.length, 2 * this.placeOfVisit.length);
    this.cells = filled(new Int32Array(capacity), this.cells);
    this.parents = filled(new Int32Array(capacity), this.parents);
    this.earlierJoins = filled(new Int32Array(capacity), this.earlierJoins);
    this.costs = filled(new Float64Array(capacity), this.costs);
    this.estimates = filled(new Float64Array(capacity), this.estimates);
  }
}

function filled<Column extends Int32Array | Float64Array>(larger: Column, old: Column): Column {
  larger.set(old);
  return larger;
}
