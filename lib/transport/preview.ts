import { transportOf } from "./list";
import type { Transport } from "./transport";

export const previewRequest: Transport["preview"] = (target, ...rest) => transportOf(target).preview(target, ...rest);
