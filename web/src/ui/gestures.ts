// Mouse, pen, touch and keys on one canvas.

import { type Board, cellAt, colOf, rowOf } from "../maze/board.ts";
import type { Session } from "../session.ts";
import type { Point, Viewport } from "../view/camera.ts";
import { beginStroke, cellUnder, markerUnder, type Stroke } from "./strokes.ts";

/** The pixels that a press may wander and still be a tap. */
const TAP_SLACK = 4;

const ARROWS: Partial<Record<string, [down: number, across: number]>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

interface Press {
  readonly origin: Point;
  /** Absent while panning or pinching. */
  readonly stroke?: Stroke;
  moved: boolean;
}

export class Gestures {
  private readonly pointers = new Map<number, Point>();
  private press: Press | undefined;

  constructor(
    private readonly session: Session,
    private readonly canvas: HTMLCanvasElement,
    currentViewport: () => Viewport | undefined,
  ) {
    const on = <Name extends keyof HTMLElementEventMap>(
      name: Name,
      handle: (event: HTMLElementEventMap[Name], viewport: Viewport, board: Board) => void,
    ): void => {
      const listener = (event: HTMLElementEventMap[Name]): void => {
        const [viewport, board] = [currentViewport(), session.board.value];
        if (viewport && board) handle.call(this, event, viewport, board);
      };
      canvas.addEventListener(name, listener, { passive: false });
    };
    on("pointerdown", this.onDown);
    on("pointermove", this.onMove);
    on("pointerup", this.onUp);
    on("pointercancel", this.onUp);
    on("touchmove", (event) => {
      if (!this.scrollsPage && event.cancelable) event.preventDefault();
    });
    on("wheel", this.onWheel);
    on("keydown", this.onKey);
  }

  /** Whether the finger that is down has nothing to paint, drag or pan. */
  private get scrollsPage(): boolean {
    return this.pointers.size <= 1 && !this.press?.stroke && !this.session.camera.isZoomedIn;
  }

  private onDown(event: PointerEvent, viewport: Viewport, board: Board): void {
    if (event.button > 1) return;
    const origin = pointOf(event);
    this.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, origin);
    const onlyPans = this.pointers.size > 1 || event.button === 1 || event.shiftKey;
    this.press = onlyPans
      ? { origin, moved: true }
      : { origin, moved: false, stroke: beginStroke(this.session, board, viewport, origin) };
  }

  private onMove(event: PointerEvent, viewport: Viewport, board: Board): void {
    const point = pointOf(event);
    const last = this.pointers.get(event.pointerId);
    if (!last || !this.press) {
      this.canvas.classList.toggle(
        "grabs",
        markerUnder(board, this.session.mode.value, viewport, point) !== undefined,
      );
      return;
    }
    this.press.moved ||= distance(point, this.press.origin) > TAP_SLACK;
    if (!this.press.moved) return;
    this.pointers.set(event.pointerId, point);
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    const { camera } = this.session;
    if (other) {
      camera.pan(viewport, { x: (point.x - last.x) / 2, y: (point.y - last.y) / 2 });
      const middle = { x: (point.x + other.x) / 2, y: (point.y + other.y) / 2 };
      camera.zoom(viewport, distance(point, other) / Math.max(1, distance(last, other)), middle);
    } else if (this.press.stroke) {
      const cell = cellUnder(viewport, point);
      if (cell !== undefined) this.press.stroke.moveTo(cell, viewport.toMaze(point));
    } else if (event.pointerType !== "touch" || !this.scrollsPage) {
      camera.pan(viewport, { x: point.x - last.x, y: point.y - last.y });
    }
  }

  private onUp(event: PointerEvent, viewport: Viewport): void {
    if (!this.pointers.delete(event.pointerId) || this.pointers.size > 0) return;
    const { press } = this;
    this.press = undefined;
    if (!press || press.moved || event.type === "pointercancel") return;
    if (press.stroke) press.stroke.tap();
    else this.session.selected.value = cellUnder(viewport, press.origin);
  }

  private onWheel(event: WheelEvent, viewport: Viewport): void {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad arrives as small wheel steps with Ctrl held.
    const factor = Math.exp(-pixels / (event.ctrlKey ? 100 : 400));
    this.session.camera.zoom(viewport, factor, pointOf(event));
  }

  /** Arrows move the selection, and Enter uses the tool on it. */
  private onKey(event: KeyboardEvent, viewport: Viewport, board: Board): void {
    const { selected, camera } = this.session;
    const arrow = ARROWS[event.key];
    if ((!arrow && event.key !== "Enter") || event.altKey || event.metaKey) return;
    event.preventDefault();
    const cell = selected.value;
    if (cell === undefined) {
      selected.value = board.start ?? 0;
    } else if (arrow) {
      const next = cellAt(board, rowOf(board, cell) + arrow[0], colOf(board, cell) + arrow[1]);
      selected.value = next ?? cell;
    } else {
      beginStroke(this.session, board, viewport, viewport.centreOf(cell))?.tap();
    }
    camera.reveal(viewport, selected.value ?? 0);
  }
}

function pointOf(event: MouseEvent): Point {
  return { x: event.offsetX, y: event.offsetY };
}

function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
