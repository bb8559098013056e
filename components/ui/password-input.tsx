"use client";

import { Eye, EyeOff } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { IconButton } from "./button";
import { Input } from "./input";

/** A box that hides what is typed, with a button to check it. */
export function PasswordInput(props: ComponentProps<"input">): ReactNode {
  const [shown, setShown] = useState(false);
  return (
    <span className="relative block">
      <Input type={shown ? "text" : "password"} autoCapitalize="none" spellCheck={false} className="pr-9" {...props} />
      <IconButton
        label={shown ? "Hide what is typed" : "Show what is typed"}
        onClick={() => setShown(!shown)}
        className="absolute top-0.5 right-0.5"
      >
        {shown ? <EyeOff /> : <Eye />}
      </IconButton>
    </span>
  );
}
