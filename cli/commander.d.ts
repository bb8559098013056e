// With these typings, an action's arguments and options follow from how its command is declared.
declare module "commander" {
  export * from "@commander-js/extra-typings";
}
