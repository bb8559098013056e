const ELLIPSIS = "…";

interface Fitting {
  /** How a service wants text written. It works piece by piece, so that a cut never splits an escape. */
  escape?: (text: string) => string;
  /** The room that text takes; UTF-16 units unless set. */
  measure?: (text: string) => number;
}

/** Escapes `text` and fits it in `limit`. A cut falls between characters as a reader sees them, and ends in "…". */
export function cut(text: string, limit: number, fitting: Fitting = {}): string {
  const { escape: write = (piece) => piece, measure = (piece) => piece.length } = fitting;
  // Nothing past this can fit, and segmenting a long text is slow.
  const head = text.slice(0, limit + 2);
  const whole = write(head);
  if (measure(whole) <= limit) return whole;
  let room = limit - measure(ELLIPSIS);
  let kept = "";
  for (const { segment } of new Intl.Segmenter("en", { granularity: "grapheme" }).segment(head)) {
    const piece = write(segment);
    room -= measure(piece);
    if (room < 0) break;
    kept += piece;
  }
  return kept + ELLIPSIS;
}
