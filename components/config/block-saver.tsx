import { Fragment } from "react";
import { saveBlock } from "./save-block";

export const BlockSaver = Fragment;
export const useSaveBlock = (): typeof saveBlock => saveBlock;
