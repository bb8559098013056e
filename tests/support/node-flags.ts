/**
 * For the processes that run the product inside a test. Most of their code runs only a few times, so V8's optimising
 * compilers cost more than they win. The built command runs without these.
 */
export const NODE_FLAGS = ["--liftoff-only", "--no-turbo-inlining", "--min-semi-space-size=32"];
