import { usePathname } from "next/navigation";
import { createContext, type ReactNode, useEffectEvent, useLayoutEffect, useState } from "react";

interface Shown {
  key: number;
  dialog: ReactNode;
  close(): void;
}

/** Closes the dialog that `showDialog` shows, which therefore needs no `onClose`. */
export const CloseDialog = createContext(() => {});

let lastKey = 0;
let changeShown: (change: (shown: Shown[]) => Shown[]) => void;

/** Shows a dialog, whatever becomes of the control that asked for it. Resolves when the dialog closes. */
export function showDialog(dialog: ReactNode): Promise<void> {
  const key = ++lastKey;
  return new Promise((resolve) => {
    function close(): void {
      changeShown((shown) => shown.filter((other) => other.key !== key));
      resolve();
    }
    changeShown((shown) => [...shown, { key, dialog, close }]);
  });
}

/** Where those dialogs are drawn. Going to another page closes them. */
export function Dialogs(): ReactNode {
  const [shown, setShown] = useState<Shown[]>([]);
  const path = usePathname();
  const onArrival = useEffectEvent((_path: string) => {
    changeShown = setShown;
    for (const { close } of shown) close();
  });
  useLayoutEffect(() => onArrival(path), [path]);

  return shown.map(({ key, dialog, close }) => (
    <CloseDialog key={key} value={close}>
      {dialog}
    </CloseDialog>
  ));
}
