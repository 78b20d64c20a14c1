import { batch, computed, effect, type ReadonlySignal, signal } from "@preact/signals-core";

/** At normal speed a long search plays in this time, and a short one at the least rate. */
const NORMAL_SECONDS = 6;
const LEAST_NORMAL_RATE = 18;
/** A longer gap between frames means a hidden tab, which should not skip ahead. */
const MAX_FRAME_SECONDS = 0.25;

/** What is played: it grows until it is settled. */
export interface Recording {
  readonly length: ReadonlySignal<number>;
  readonly settled: ReadonlySignal<boolean>;
}

/** The playhead that all panes share, counted in visits. */
export class Timeline {
  readonly playing = signal(false);
  /** A multiple of normal speed. */
  readonly speed = signal(1);
  /** Infinity sticks to the end as the recording grows or is replaced. */
  private readonly position = signal(0);

  readonly moment = computed(() => Math.floor(Math.min(this.position.value, this.length)));
  readonly visitsPerSecond = computed(
    () => this.speed.value * Math.max(LEAST_NORMAL_RATE, this.length / NORMAL_SECONDS),
  );

  constructor(private readonly recording: Recording) {
    effect(() => (this.playing.value ? everyFrame((seconds) => this.advance(seconds)) : undefined));
  }

  get length(): number {
    return this.recording.length.value;
  }

  replay(): void {
    batch(() => {
      this.position.value = 0;
      this.playing.value = true;
    });
  }

  toggle(): void {
    if (this.playing.value) this.playing.value = false;
    else if (this.moment.value >= this.length) this.replay();
    else this.playing.value = true;
  }

  seek(moment: number): void {
    batch(() => {
      this.playing.value = false;
      this.position.value = moment >= this.length ? Infinity : Math.max(0, moment);
    });
  }

  step(visits: number): void {
    this.seek(this.moment.value + visits);
  }

  private advance(seconds: number): void {
    const next = this.position.value + seconds * this.visitsPerSecond.value;
    if (next >= this.length && this.recording.settled.value) this.seek(Infinity);
    else this.position.value = Math.min(next, this.length);
  }
}

/** Calls back with the seconds since the last frame, until the returned function is called. */
function everyFrame(callback: (seconds: number) => void): () => void {
  let last: number | undefined;
  let request = requestAnimationFrame(function frame(now) {
    request = requestAnimationFrame(frame);
    callback(Math.min((now - (last ?? now)) / 1000, MAX_FRAME_SECONDS));
    last = now;
  });
  return () => cancelAnimationFrame(request);
}
