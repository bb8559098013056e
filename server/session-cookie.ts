export * from "@/server/sign-in";
