import { type ComponentProps, useState } from "react";

interface Steady<Item> {
  rows: Item[];
  /** For the element around the rows. */
  pointerProps: ComponentProps<"div">;
}

/** Keeps rows in their places while the mouse is over them, so that a refresh never moves a button from under it. */
export function useSteadyOrder<Item extends { id: string }>(items: Item[]): Steady<Item> {
  const [places, setPlaces] = useState<Map<string, number> | null>(null);
  const placeOf = ({ id }: Item) => places?.get(id) ?? places?.size ?? 0;
  return {
    rows: items.toSorted((a, b) => placeOf(a) - placeOf(b)),
    pointerProps: {
      onPointerEnter: () => setPlaces(new Map(items.map(({ id }, place) => [id, place]))),
      onPointerLeave: () => setPlaces(null),
    },
  };
}
